package gocmd

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// Settings runs "go env" with the given flags and names, and returns the values by name.
func (c Command) Settings(ctx context.Context, args ...string) (map[string]string, error) {
	out, err := c.Output(ctx, nil, append([]string{"env", "-json"}, args...)...)
	if err != nil {
		return nil, err
	}
	var settings map[string]string
	if err := json.Unmarshal(out, &settings); err != nil {
		return nil, fmt.Errorf("reading the output of go env: %w", err)
	}
	return settings, nil
}

// Environment returns a command in a folder with the settings that the user has
// chosen, by environment variables or with "go env -w". The others are empty.
func Environment(ctx context.Context, dir string) (Command, error) {
	changed, err := Command{Dir: dir}.Settings(ctx, "-changed", "GOOS", "GOARCH", "GOFLAGS", "GOFIPS140", "CGO_ENABLED")
	// The go command leaves out a variable that is set to its default.
	chosen := func(name string) string { return cmp.Or(os.Getenv(name), changed[name]) }
	return Command{
		Dir:        dir,
		Tags:       Flag(changed["GOFLAGS"], "tags"),
		GOOS:       chosen("GOOS"),
		GOARCH:     chosen("GOARCH"),
		CGOEnabled: chosen("CGO_ENABLED"),
		FIPS140:    chosen("GOFIPS140"),
	}, err
}

// flagInList matches one of the flags in GOFLAGS. Quotes count only around a whole flag.
var flagInList = regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`)

// Flag returns the value that the text of GOFLAGS gives to the flag with the given name, or "".
func Flag(goflags, name string) string {
	last := ""
	for _, forms := range flagInList.FindAllStringSubmatch(goflags, -1) {
		flag := strings.TrimLeft(cmp.Or(forms[1:]...), "-")
		if value, ok := strings.CutPrefix(flag, name+"="); ok {
			last = value
		}
	}
	return last
}

// ImpliedTags returns the build tags that the toolchain sets of its own accord, such as
// "go1.26", "amd64.v1" and those of its experiments.
func (c Command) ImpliedTags(ctx context.Context) ([]string, error) {
	const format = `{{join context.ReleaseTags " "}} {{join context.ToolTags " "}}`
	out, err := c.Output(ctx, nil, append(c.Args("list"), "-e", "-f", format, "unsafe")...)
	return strings.Fields(string(out)), err
}
