package verify

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/compiler/decisions"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
)

// A Build compiles the program into the file executable with the given compiler
// flags, and writes the compiler's messages to w. The profile is a file or "off".
type Build func(ctx context.Context, executable, profile, gcflags string, w io.Writer) error

// A builder runs the builds of one comparison.
type builder struct {
	build    Build
	folder   workload.Folder
	progress func(step string)
}

// An outcome is what one build gave.
type outcome struct {
	decisions  []decisions.Decision
	size       int64                        // bytes of the executable
	footprints map[string]machine.Footprint // nil if the executable cannot be read
}

// outcome builds with the profile p, which is called name and has the given
// usable edges. If there are none, it builds without PGO.
func (b builder) outcome(ctx context.Context, name string, p *profile.Profile, usable edges.Weights) (outcome, error) {
	executable := filepath.Join(string(b.folder), name+".exe")
	var found []decisions.Decision
	var err error
	if len(usable) == 0 {
		b.progress("building without PGO")
		// Without compiler flags, this shares the build cache with any build that trims paths.
		err = b.build(ctx, executable, "off", "", io.Discard)
	} else {
		b.progress("building with the " + name + " profile")
		found, err = b.decide(ctx, executable, p)
	}
	if err != nil {
		return outcome{}, err
	}
	info, err := os.Stat(executable)
	if err != nil {
		return outcome{}, err
	}
	o := outcome{decisions: found, size: info.Size()}
	// Go builds for more platforms than can be read. The rest of the comparison holds for all of them.
	if binary, err := machine.Open(executable); err == nil {
		o.footprints = binary.Footprints()
	}
	return o, nil
}

// decide builds with a profile, and returns the optimizations that it causes.
func (b builder) decide(ctx context.Context, executable string, p *profile.Profile) ([]decisions.Decision, error) {
	data, err := pgofile.Encode(p)
	if err != nil {
		return nil, err
	}
	file, err := b.folder.Store(data)
	if err != nil {
		return nil, err
	}
	// The messages of a large build run to hundreds of megabytes, so they are not kept.
	r, w := io.Pipe()
	var buildErr error
	go func() {
		buildErr = b.build(ctx, executable, file, decisions.Flags, w)
		_ = w.Close() // It cannot fail.
	}()
	found, err := decisions.Parse(r)
	return found, cmp.Or(err, buildErr)
}
