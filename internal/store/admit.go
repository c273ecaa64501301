package store

import (
	"fmt"
	"slices"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// admit refuses a result that rests on a new recording without samples in this program. Such a
// recording is empty, or of an idle server or another program. A side of a merge counts as new.
//
// The refresh has done the rest of the admission, since that takes the program's packages: it
// has corrected impossible times, and taken the labels and the build machine's folders from [bridge.New] inputs.
func (r Result) admit() error {
	for _, s := range r.Given {
		if s.Role == bridge.New && len(s.Profile.Sample) == 0 {
			return fmt.Errorf("%s: the profile has no samples; record while the program is busy, or check the export", s.Name)
		}
	}
	for _, w := range r.Warnings {
		switch {
		case w.Kind != bridge.Unrelated:
		case slices.ContainsFunc(w.Inputs(), func(i int) bool { return r.Given[i].Role == bridge.New }):
			if i := slices.IndexFunc(r.Warnings, func(w *bridge.Error) bool { return w.Kind == problem.SharedFile }); i >= 0 {
				return fmt.Errorf("%w (%w; replace the link with a file of its own)", w, r.Warnings[i])
			}
			return w
		case r.JoinsSides:
			return fmt.Errorf("%w; or %s", w, takeOneSide)
		}
	}
	return nil
}
