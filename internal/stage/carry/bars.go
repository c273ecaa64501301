package carry

import (
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
)

// Bars says which functions the profile must not inline. A bar comes from the
// settings or from a name in any recording, and holds for all the recordings.
type Bars struct {
	// Today holds their names in today's code, without type arguments.
	Today map[string]bool

	// Remembered has an entry for each name in the settings.
	Remembered map[string]recording.Bar
}

// findBars follows the barred functions to today's code. It fails if the settings
// have a new name that is neither recorded nor today's, since that is most likely misspelled.
func (s Set) findBars(cfg Config) (Bars, error) {
	now := map[string][]string{} // today's names for each recorded one
	bars := Bars{Today: map[string]bool{}, Remembered: map[string]recording.Bar{}}
	for _, c := range s.Recordings {
		for _, f := range c.Samples.Funcs {
			name := f.Name
			if m := c.Matches.Match(f); m.Func != nil && m.Func.Symbol != name {
				name = m.Func.Name
			}
			now[f.Name] = append(now[f.Name], name)
			if c.Samples.Barred[f.Name] {
				bars.Today[name] = true
			}
		}
	}
	for _, name := range cfg.Settings.NoInline {
		known, remembered := cfg.Bars[name]
		if !remembered && s.Today.Program().Func(name) == nil {
			if now[name] == nil {
				return Bars{}, problem.Newf(problem.BadNoInline, "%s: neither the profile nor today's code has that function; %s",
					name, suggest(name, slices.Concat(slices.Sorted(maps.Keys(now)), s.todaysNames())))
			}
			known.Recorded = []string{name}
		}
		bar := followBar(name, known.Recorded, now)
		bars.Remembered[name] = bar
		for _, today := range bar.Today {
			bars.Today[today] = true
		}
	}
	return bars, nil
}

// followBar returns the bar of the function that had the recorded names, given
// today's names for each recorded one. Only if there is no such function does it
// go by the name that the user gave, which may by now be another function's.
func followBar(given string, recorded []string, now map[string][]string) recording.Bar {
	var bar recording.Bar
	for _, name := range recorded {
		bar.Today = append(bar.Today, now[name]...)
	}
	if bar.Today == nil {
		bar.Today = []string{given}
	}
	slices.Sort(bar.Today)
	bar.Today = slices.Compact(bar.Today)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if slices.ContainsFunc(now[name], func(today string) bool { return slices.Contains(bar.Today, today) }) {
			bar.Recorded = append(bar.Recorded, name)
		}
	}
	return bar
}
