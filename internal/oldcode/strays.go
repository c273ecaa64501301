package oldcode

import (
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file deals with a profile that lacks inline frames. If g is inlined into f, a sample
// in g then has the name of f and a line of g. Such a line is called a stray.

// onlyNameTells reports whether a function can be found only by its name: it has no start
// line, and its other lines are missing or may be strays.
func (s *Side) onlyNameTells(f *match.Sampled) bool {
	return f.Start == 0 && (s.Samples.LacksInlineFrames || !s.Samples.HasLine(f))
}

// makes reports whether old can make a sampled call of f at an offset.
func makes(old *ssacfg.Func, f *match.Sampled, offset int, callee *match.Sampled) bool {
	one := match.Sampled{Name: f.Name, Calls: []match.Call{{Offset: offset, Callee: callee}}}
	return old.Line(offset) != nil && one.Fits(old)
}

// fitsDespiteStrays reports whether old can make at least half of the sampled calls whose
// lines lie within it. It cannot ask for all, since a stray line may lie within old by chance.
func fitsDespiteStrays(f *match.Sampled, old *ssacfg.Func) bool {
	within, made := 0, 0
	for _, c := range f.Calls {
		offset := c.Offset
		if f.Start == 0 {
			offset -= old.Start
		}
		if 0 <= offset && offset <= old.Span {
			within++
		}
		if makes(old, f, offset, c.Callee) {
			made++
		}
	}
	return len(old.Lines) > 0 && 2*made >= within
}

// forgetStrays takes away every line that the old code does not confirm. The matcher
// then places those calls by name, and restores the frames between.
func (s *Side) forgetStrays() {
	type place struct {
		f    *match.Sampled
		line int
	}
	denied := map[place]bool{}
	for _, f := range s.Samples.Funcs {
		for _, c := range f.Calls {
			if f.Old != nil && !makes(f.Old, f, c.Offset, c.Callee) {
				denied[place{f, f.Start + c.Offset}] = true
			}
		}
	}
	s.Samples.ForgetLines(func(f *match.Sampled, line int) bool {
		if f.Mode == match.Foreign || isAssembly(f) {
			return false
		}
		return f.Old == nil || f.Old.Line(line-f.Start) == nil || denied[place{f, line}]
	})
}
