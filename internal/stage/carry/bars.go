package carry

import (
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// Bars says which functions the profile must not inline. A bar comes from the
// settings or from a name in any recording, and holds for all the recordings.
type Bars struct {
	// Today holds their names in today's code, without type arguments.
	Today map[string]bool

	// Remembered has an entry for each name in the settings.
	Remembered map[string]settings.Followed
}

// findBars follows the barred functions to today's code. It fails if the settings
// have a new name that is neither recorded nor today's, since that is most likely misspelled.
func (s Set) findBars(cfg Config) (Bars, error) {
	now := s.namesByRecorded()
	bars := Bars{Today: map[string]bool{}, Remembered: map[string]settings.Followed{}}
	for _, c := range s.Builds {
		for _, f := range c.Samples.Funcs {
			if c.Samples.Barred[f.Name] {
				bars.Today[nameToday(f, c.Matches.Match(f))] = true
			}
		}
	}
	for _, name := range cfg.Settings.NoInline {
		known, remembered := cfg.Bars[name]
		if !remembered && s.Today.Program().Func(name) == nil {
			if now[name] == nil {
				return Bars{}, problem.Newf(problem.BadNoInline, "%s: neither the profile nor today's code has that function; %s",
					name, suggest(name, slices.Concat(slices.Sorted(maps.Keys(now)), s.declaredNames())))
			}
			known.Recorded = []string{name}
		}
		bar := follow(name, known, now)
		bars.Remembered[name] = bar
		for _, today := range bar.Today {
			bars.Today[today] = true
		}
	}
	return bars, nil
}
