package gotool

import (
	"context"
)

// Env holds the go command's own settings.
type Env struct {
	GOOS, GOARCH string
	GOVERSION    string
	GOROOT       string
	GOMODCACHE   string
	GOFLAGS      string
	GOFIPS140    string
	GOWORK       string
	CGOEnabled   string `json:"CGO_ENABLED"`
}

// Env runs "go env".
func (c Command) Env(ctx context.Context) (Env, error) {
	settings, err := c.runner().Settings(ctx, "GOOS", "GOARCH", "GOVERSION", "GOROOT", "GOMODCACHE", "GOFLAGS", "GOFIPS140", "GOWORK", "CGO_ENABLED")
	return Env{
		GOOS:       settings["GOOS"],
		GOARCH:     settings["GOARCH"],
		GOVERSION:  settings["GOVERSION"],
		GOROOT:     settings["GOROOT"],
		GOMODCACHE: settings["GOMODCACHE"],
		GOFLAGS:    settings["GOFLAGS"],
		GOFIPS140:  settings["GOFIPS140"],
		GOWORK:     settings["GOWORK"],
		CGOEnabled: settings["CGO_ENABLED"],
	}, err
}
