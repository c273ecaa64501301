package source

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// This file reads today's files as the go command does when GOFLAGS has -overlay.

// replacements maps the absolute name of a file to that of the file which is built
// in its place, or to "" if the build takes it for deleted.
type replacements map[string]string

// readReplacements reads the JSON file that -overlay names, if it names one.
// Relative names are resolved in dir, where the go command runs.
func readReplacements(dir, file string) (replacements, error) {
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
	replaced := replacements{}
	for from, to := range content.Replace {
		replaced[absolute(from)] = absolute(to)
	}
	return replaced, nil
}

// A buildFolder holds the files of a folder on disk, with their replacements.
type buildFolder struct {
	dir      string
	replaced replacements
}

// Open implements [fs.FS].
func (b buildFolder) Open(name string) (fs.File, error) {
	if to, ok := b.replaced[filepath.Join(b.dir, name)]; ok {
		return os.Open(to)
	}
	return os.DirFS(b.dir).Open(name)
}
