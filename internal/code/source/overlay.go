package source

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// This file reads today's files as the go command does when GOFLAGS has -overlay.

// An overlay maps the absolute name of a file to that of the file which is built
// in its place, or to "" if the build takes it for deleted.
type overlay map[string]string

// readOverlay reads the JSON file that -overlay names, if it names one.
// Relative names are resolved in dir, where the go command runs.
func readOverlay(dir, file string) (overlay, error) {
	if file == "" {
		return nil, nil
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	absolute := func(name string) string {
		switch {
		case name == "":
			return ""
		case filepath.IsAbs(name):
			return filepath.Clean(name)
		}
		return filepath.Join(dir, name)
	}
	var content struct{ Replace map[string]string }
	data, err := os.ReadFile(absolute(file))
	if err == nil {
		err = json.Unmarshal(data, &content)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the overlay %s that GOFLAGS names: %w", file, err)
	}
	replaced := overlay{}
	for from, to := range content.Replace {
		replaced[absolute(from)] = absolute(to)
	}
	return replaced, nil
}

// apply returns the file to read in place of the given one.
func (o overlay) apply(file string) string {
	if to, ok := o[file]; ok {
		return to
	}
	return file
}
