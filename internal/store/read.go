package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
)

// Read returns the source for a file.
func Read(file string) (Source, error) {
	p, err := pgofile.Read(file)
	return inFile(file, file, p), err
}

func inFile(name, file string, p *profile.Profile) Source {
	return Source{Input: bridge.Input{Profile: p, File: pgofile.Resolve(file)}, Name: name}
}

// Unsaved returns the source for a profile that is in no file. Unlike a committed one,
// it is taken to be of the newest code that fits it.
func Unsaved(name string, p *profile.Profile) Source {
	return Source{Input: bridge.Input{Profile: p, File: os.DevNull}, Name: name}
}

// IsSaved reports whether a source can be read again.
func (s Source) IsSaved() bool { return !pgofile.IsStream(s.File) && s.File != os.DevNull }

// content is what a default.pgo holds at one moment. The zero value stands for no file.
type content struct {
	data []byte // in the work tree

	// versions has the profile in the work tree, or else the sides of a merge conflict.
	// In that case ancestor has their base, which may be empty.
	versions, ancestor []Source

	unmerged bool  // git has a conflict over it, which the user may have resolved in the work tree
	err      error // why it cannot be read
}

func readContent(ctx context.Context, file string) content {
	data, err := pgofile.Load(file)
	c := content{data: data}
	var p *profile.Profile
	if err == nil {
		p, err = pgofile.Decode(data)
	}
	if err == nil {
		c.versions = []Source{inFile(file, file, p)}
	} else if !errors.Is(err, fs.ErrNotExist) {
		c.err = fmt.Errorf("%s: %w", file, err)
	}
	return c.withConflict(ctx, file)
}

// Remembered returns the go command for the platform and the tags that a request's profile
// remembers or its options name. It fails if new recordings could not be added to the profile.
func Remembered(ctx context.Context, req Request) (gotool.Command, error) {
	held := readContent(ctx, req.Home)
	if held.err != nil && !req.Replace {
		return gotool.Command{}, startAnew(held.err)
	}
	var cmd gocmd.Command
	for _, s := range held.versions {
		for _, state := range recording.States(s.Profile) {
			cmd = cmd.Or(state.Settings.Command())
		}
	}
	return gotool.Command(gocmd.Command(req.Options.Command()).Or(cmd)), nil
}

func startAnew(err error) error {
	return fmt.Errorf("%w; to start anew, use pgorefresh record -replace", err)
}
