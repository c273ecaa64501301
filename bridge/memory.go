package bridge

import (
	"maps"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
)

// A memory is what earlier refreshes have left for this one to go by.
type memory struct {
	*recording.State // nil if no refresh came before
	bars             map[string]recording.Followed
}

// recall returns the memory of the files whose recordings are used. If those have none, it
// takes over that of the earlier files, which these recordings replace.
func recall(used, earlier input.Files) memory {
	if used.State() != nil || earlier.State() == nil {
		return memory{used.State(), used.Bars()}
	}
	state, bars := *earlier.State(), earlier.Bars()

	// A new recording knows a function by the name that it had at the last refresh.
	for name, bar := range bars {
		bars[name] = recording.Followed{Recorded: bar.Today}
	}
	state.Tuned = maps.Clone(state.Tuned)
	for name, tuned := range state.Tuned {
		tuned.Recorded = tuned.Today
		state.Tuned[name] = tuned
	}
	recorded := map[string]bool{}
	for _, p := range used.Profiles() {
		for _, f := range p.Function {
			recorded[linkname.Key(recording.LinkName(f))] = true
		}
	}
	state.Settings.Renames = maps.Clone(state.Settings.Renames)
	maps.DeleteFunc(state.Settings.Renames, func(from, _ string) bool { return !recorded[from] })
	return memory{&state, bars}
}
