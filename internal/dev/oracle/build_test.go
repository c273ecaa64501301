package oracle

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
)

// A Program is a main package as the toolchain has built it.
type Program struct {
	Sites  Sites
	Binary *machine.Binary
}

// Build compiles a main package and all that it imports. The compiler lists its
// calls only if it has a profile, so it gets one that names nothing in the program.
func Build(ctx context.Context, cmd gotool.Command, pkg string) (*Program, error) {
	scratch, err := os.MkdirTemp("", "oracle")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // nothing is lost with it
	unrelated, executable := filepath.Join(scratch, "unrelated.pgo"), filepath.Join(scratch, "program")
	if err := pgofile.Write(unrelated, unrelatedProfile()); err != nil {
		return nil, err
	}
	var listing bytes.Buffer
	if err := gocmd.Command(cmd).Build(ctx, executable, pkg, unrelated, sitesFlag, &listing); err != nil {
		return nil, err
	}
	binary, err := machine.Open(executable)
	return &Program{Sites: parseSites(listing.String()), Binary: binary}, err
}

func unrelatedProfile() *profile.Profile {
	b := newProfileBuilder()
	b.add(machine.Stack{{frame(1, "unrelated.callee")}, {frame(2, "unrelated.caller")}})
	return b.Profile
}
