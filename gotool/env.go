package gotool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
)

// Env holds the go command's own settings.
type Env struct {
	GOOS, GOARCH string
	GOVERSION    string
	GOROOT       string
	GOMODCACHE   string
	GOFLAGS      string
	GOFIPS140    string
	CGOEnabled   string `json:"CGO_ENABLED"`
}

// Release returns the plain version, such as "go1.26.8", in a toolchain's version text.
func Release(text string) string { return string(compiler.ParseRelease(text)) }

// Env runs "go env".
func (c Command) Env(ctx context.Context) (Env, error) {
	return c.env(ctx, "GOOS", "GOARCH", "GOVERSION", "GOROOT", "GOMODCACHE", "GOFLAGS", "GOFIPS140", "CGO_ENABLED")
}

func (c Command) env(ctx context.Context, args ...string) (Env, error) {
	var env Env
	out, err := c.runner().Output(ctx, nil, append([]string{"env", "-json"}, args...)...)
	if err != nil {
		return env, err
	}
	if err := json.Unmarshal(out, &env); err != nil {
		return env, fmt.Errorf("reading the output of go env: %w", err)
	}
	return env, nil
}

// Environment returns a command in c's folder with the settings that the user has
// chosen, by environment variables or with "go env -w". The others are empty.
func (c Command) Environment(ctx context.Context) (Command, error) {
	// The go command leaves out a variable that is set to its default.
	changed, err := Command{Dir: c.Dir}.env(ctx, "-changed", "GOOS", "GOARCH", "GOFLAGS", "GOFIPS140", "CGO_ENABLED")
	return Command{
		Dir:        c.Dir,
		Tags:       changed.Flag("tags"),
		GOOS:       cmp.Or(os.Getenv("GOOS"), changed.GOOS),
		GOARCH:     cmp.Or(os.Getenv("GOARCH"), changed.GOARCH),
		CGOEnabled: cmp.Or(os.Getenv("CGO_ENABLED"), changed.CGOEnabled),
		FIPS140:    cmp.Or(os.Getenv("GOFIPS140"), changed.GOFIPS140),
	}, err
}

// flagInList matches one of the flags in GOFLAGS. Quotes count only around a whole flag.
var flagInList = regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`)

// Flag returns the value that GOFLAGS gives to the flag with the given name, or "".
func (e Env) Flag(name string) string {
	last := ""
	for _, forms := range flagInList.FindAllStringSubmatch(e.GOFLAGS, -1) {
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
	out, err := c.runner().Output(ctx, nil, append(c.runner().Args("list"), "-e", "-f", format, "unsafe")...)
	return strings.Fields(string(out)), err
}
