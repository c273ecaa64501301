package bridge

import (
	"errors"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry/oldside"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording/snapshot"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A part is one recording on its way to today's code.
type part struct {
	*recording.Recording
	stored *snapshot.Snapshot
	newer  bool            // its snapshot is from a later release
	binary *machine.Binary // the profiled one
	side   *oldside.Side
	result *match.Result
	carry  func([]match.Frame) []match.Placed
}

// matchParts finds the old code of every recording in the inputs, and matches it with today's.
func (r *refresh) matchParts() error {
	var oldBinary *machine.Binary
	if r.opts.OldBinary != "" {
		var err error
		if oldBinary, err = machine.Open(r.opts.path(r.opts.OldBinary)); err != nil {
			return binaryError("-old-binary", err)
		}
	}
	var misfit error
	used := false
	for _, in := range r.inputs {
		for _, recorded := range recording.Open(in.Profile, in.state) {
			p, part := recorded.Profile, &part{}
			if oldBinary != nil {
				// Of several recordings, only one need be from this executable.
				if symbolized, err := oldBinary.Symbolize(p); err == nil {
					p, part.binary, used = symbolized, oldBinary, true
				} else if misfit = err; len(r.inputs) == 1 && !recorded.Several {
					return err
				}
			}
			if len(r.inputs) > 1 {
				p = recording.Standardize(p)
			}
			if err := r.match(part, p, recorded.Snapshot, in.File); err != nil {
				return err
			}
		}
	}
	if misfit != nil && !used {
		return misfit
	}
	if r.parts == nil {
		return errors.New("the profile has only inferred samples; refresh the one that was recorded")
	}
	return r.checkRenames()
}

var errNoSymbols = errors.New("the profile has only addresses; give the profiled executable with -old-binary")

func (r *refresh) match(part *part, p *profile.Profile, stored []byte, file string) (err error) {
	if !slices.ContainsFunc(p.Location, func(loc *profile.Location) bool { return len(loc.Line) > 0 }) {
		return errNoSymbols
	}
	if stored != nil {
		if part.stored, err = snapshot.Decode(stored); err != nil {
			part.newer = errors.Is(err, snapshot.ErrNewer)
			r.warn(err.Error() + ", and is ignored")
		}
	}
	part.Recording = recording.New(p)
	part.side, err = oldside.Find(r.ctx, part.Recording, oldside.Config{
		Today: r.today, Old: r.opts.Old, Dir: r.opts.Dir, Binary: part.binary, Snapshot: part.stored, File: file, Search: r.search,
		Bodies: r.opts.Detail || r.settings.Guess || r.settings.Nested, Progress: r.opts.progress,
	})
	if err != nil {
		return err
	}
	r.parts = append(r.parts, part)
	r.warn(part.side.Warnings...)

	r.opts.progress("matching")
	part.result = match.Programs(part.Funcs, r.today.Program(), match.Options{
		Renames: r.settings.Renames, NameDistance: r.settings.NameDistance, MinQuality: r.settings.MinQuality,
		Main: r.report.Package, Removed: part.side.Removed, Existed: part.side.Existed, Module: r.today.Module, CopiesRenamed: r.today.CopiesRenamed(),
		Model: r.model,
	})
	for stack := range part.Stacks() {
		if !stack.Repeat {
			part.result.Learn(stack.Frames)
		}
	}
	part.carry = part.result.Carry
	if r.today.Binary != nil {
		part.carry = r.today.Confirming(part.result.Carry)
	}
	return r.ctx.Err()
}

// model fills in the bodies of today's functions.
func (r *refresh) model(funcs []*ssacfg.Func) { r.today.Model(r.ctx, funcs) }

func (p *part) write(r *refresh) *recording.Output {
	return p.Write(recording.WriteOptions{Carry: p.carry, Shares: r.inference(p).Shares, Compact: r.settings.Compact, LeafLines: r.settings.Guess})
}

// The snapshot's budget: a fixed part, or more for a profile so large that this
// is under half of it. A Location takes at least 15 bytes of a compressed file.
const (
	snapshotBytes       = 46 << 10
	snapshotPerLocation = 7
)

func (p *part) snapshot() []byte {
	return p.side.Remember(max(snapshotBytes, snapshotPerLocation*len(p.Profile.Location))).Encode()
}
