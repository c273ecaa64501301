// Package gotool runs the go command.
//
// A [Command] holds the folder and the build flags. The user's environment is
// passed on, so GOFLAGS, GOPROXY, GOPRIVATE and GOTOOLCHAIN apply as usual.
package gotool

import (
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
	Work         string // as for GOWORK, such as "off"
}

// NoTags is the [Command.Tags] that asks for no tags, whatever GOFLAGS says.
const NoTags = gocmd.NoTags

func (c Command) runner() gocmd.Command { return gocmd.Command(c) }
