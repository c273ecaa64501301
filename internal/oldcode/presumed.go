package oldcode

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/match"
)

// markPresumed sets [match.Sampled.Presumed]. Any version of a function that can make its
// sampled calls passes for the profiled one. But a version that starts at another line comes
// from another state of its file, and may have been edited. It is trusted only if the next
// sampled function in the file has moved just as far.
func (s *Side) markPresumed() {
	q := s.inquiry
	moved := func(f *match.Sampled) int { return s.starts[f] - f.Start }
	for _, inFile := range q.byFile {
		funcs := slices.SortedFunc(slices.Values(inFile), func(a, b *match.Sampled) int { return a.Start - b.Start })
		for i, f := range funcs {
			if s.starts[f] == 0 || moved(f) == 0 || inToolchain(q.Today, f) {
				continue
			}
			inStep := i+1 < len(funcs) && s.starts[funcs[i+1]] != 0 && moved(funcs[i+1]) == moved(f)
			f.Presumed = !inStep
		}
	}
}
