// Package gotool runs the go command.
//
// A [Command] holds the folder and the build flags. The user's environment is
// passed on, so GOFLAGS, GOPROXY, GOPRIVATE and GOTOOLCHAIN apply as usual.
package gotool

import (
	"context"
	"io"
	"os"

	"github.com/pgorefresh/pgorefresh/internal/gocmd"
)

// A Command says where and for what the go command runs. Empty fields leave
// the choice to the go command.
type Command struct {
	Dir          string
	Tags         string // as for -tags; see also [NoTags]
	Mod          string // as for -mod
	GOOS, GOARCH string
	CGOEnabled   string // "0" or "1"
	FIPS140      string // as for GOFIPS140, such as "off" or "v1.0.0"
}

// NoTags is the [Command.Tags] that asks for no tags, whatever GOFLAGS says.
const NoTags = ","

func (c Command) runner() gocmd.Command { return gocmd.Command(c) }

// Build compiles a package with the given profile and flags for every
// package's compiler, keeps no executable, and copies what the compiler prints
// to w. It trims paths, so that copies of a module share the build cache.
func (c Command) Build(ctx context.Context, pkg, profile, gcflags string, w io.Writer) error {
	return c.runner().Build(ctx, os.DevNull, pkg, profile, gcflags, w)
}
