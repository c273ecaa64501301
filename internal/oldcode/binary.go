package oldcode

import (
	"context"
	"path"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// profiledBinary takes old code from the executable that was profiled.
func profiledBinary(_ context.Context, q *inquiry, open []*match.Sampled) (findings, error) {
	var found findings
	funcs := newBinaryIndex(q.Binary)
	for _, f := range open {
		if old := funcs.lookup(f.Name); old != nil && (old.Start == f.Start || f.Start == 0) {
			found.add(f, old, Source{FromBinary, q.Binary.Path})
		}
	}
	// Removed functions compete for today's, which works only if both are machine code.
	if !q.hasSource {
		for _, old := range funcs.Funcs {
			gone := q.Today.Program().Func(old.Name) == nil && q.Today.Binary.Instances(old.Name) == nil
			inSampledPackage := q.packages[path.Dir(old.File)] != ""
			if old.Parent == nil && gone && inSampledPackage {
				found.removed = append(found.removed, old)
			}
		}
	}
	modelFindings(q.Binary, found)
	return found, nil
}

// todaysBinary takes the functions of today's executable that fit the samples
// for their own old code.
func todaysBinary(_ context.Context, q *inquiry, open []*match.Sampled) (findings, error) {
	var found findings
	funcs := newBinaryIndex(q.Today.Binary)
	for _, f := range open {
		// A declared function may have moved within its file. A closure is known by its position.
		if now := funcs.lookup(f.Name); now != nil && (now.Parent == nil || now.Start == f.Start || f.Start == 0) {
			found.add(f, now, Source{Kind: FromToday})
		}
	}
	modelFindings(q.Today.Binary, found)
	found.funcs = slices.DeleteFunc(found.funcs, func(it finding) bool { return !q.fits(it.sampled, it.old) })
	return found, nil
}

// modelFindings decodes the functions that were found in an executable.
func modelFindings(b *machine.Binary, found findings) {
	var declared []*ssacfg.Func
	for _, it := range found.funcs {
		declared = append(declared, it.old.Outermost())
	}
	b.Model(today.WithClosures(slices.Concat(declared, found.removed)))
}

// A binaryIndex finds the functions of an executable by their recorded names.
type binaryIndex struct {
	*ssacfg.Program
	originals map[string]*ssacfg.Func // closures, by the names of their copies
}

func newBinaryIndex(b *machine.Binary) binaryIndex {
	x := binaryIndex{ssacfg.NewProgram(b.Index()), map[string]*ssacfg.Func{}}
	for _, f := range x.Funcs {
		for _, name := range f.Copies {
			x.originals[name] = f
		}
	}
	return x
}

func (x binaryIndex) lookup(name string) *ssacfg.Func {
	if f := x.originals[name]; f != nil {
		return f
	}
	return x.Func(name)
}
