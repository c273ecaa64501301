package gocmd

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// An Overlay is what the go command's -overlay flag says. It maps the absolute name of a file to that of the file which is built
// in its place, or to "" if the build takes it for deleted.
type Overlay map[string]string

// ReadOverlay reads the JSON file that -overlay names in a value of GOFLAGS. Without that flag the
// overlay is empty. Relative names are resolved in dir, where the go command runs.
func ReadOverlay(dir, goflags string) (Overlay, error) {
	file := Flag(goflags, "overlay")
	if file == "" {
		return Overlay{}, nil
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
	replaced := Overlay{}
	for from, to := range content.Replace {
		replaced[absolute(from)] = absolute(to)
	}
	return replaced, nil
}

// Apply returns the file to read in place of the given one.
func (o Overlay) Apply(file string) string {
	if to, ok := o[file]; ok {
		return to
	}
	return file
}
