package oldside

import (
	"path"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// takeBinary gives old code from an executable to the open functions that it fits.
func (f *finder) takeBinary(b *machine.Binary) {
	program := ssacfg.NewProgram(b.Index())
	copies := map[string]*ssacfg.Func{}
	for _, fn := range program.Funcs {
		for _, name := range fn.Copies {
			copies[name] = fn
		}
	}
	found := map[*match.Sampled]*ssacfg.Func{}
	var batch []*ssacfg.Func
	open := f.open()
	for _, s := range open {
		fn := copies[s.Name]
		if fn == nil {
			fn = program.Func(s.Name)
		}
		if fn != nil && (fn.Start == s.Start || s.Start == 0 || fn.Parent == nil && b != f.Binary) {
			found[s], batch = fn, append(batch, fn.Outermost())
		}
	}
	if b == f.Binary && f.Today.Tree == nil {
		for _, fn := range program.Funcs {
			if fn.Parent == nil && f.Today.Program().Func(fn.Name) == nil && f.Today.Binary.Instances(fn.Name) == nil && f.sampledPackage(fn) {
				f.Removed = append(f.Removed, fn)
			}
		}
	}
	b.Model(today.WithClosures(slices.Concat(batch, f.Removed)))
	for _, s := range open {
		switch fn := found[s]; {
		case fn == nil:
		case b == f.Binary:
			f.take(s, fn, Source{Binary, b.Path})
		case f.fits(s, fn):
			f.take(s, fn, Source{Kind: Unchanged})
		}
	}
}

func (f *finder) sampledPackage(fn *ssacfg.Func) bool {
	return f.dirs[path.Dir(fn.File)] != ""
}
