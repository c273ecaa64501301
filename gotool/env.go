package gotool

import (
	"context"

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
	settings, err := c.runner().Settings(ctx, "GOOS", "GOARCH", "GOVERSION", "GOROOT", "GOMODCACHE", "GOFLAGS", "GOFIPS140", "CGO_ENABLED")
	return Env{
		GOOS:       settings["GOOS"],
		GOARCH:     settings["GOARCH"],
		GOVERSION:  settings["GOVERSION"],
		GOROOT:     settings["GOROOT"],
		GOMODCACHE: settings["GOMODCACHE"],
		GOFLAGS:    settings["GOFLAGS"],
		GOFIPS140:  settings["GOFIPS140"],
		CGOEnabled: settings["CGO_ENABLED"],
	}, err
}
