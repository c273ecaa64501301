package carry

import (
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/match"
)

// This file follows the functions that the settings name through renames.

// nameToday returns the name under which the refreshed profile has a sampled function.
func nameToday(f *match.Sampled, m match.Match) string {
	if m.Func != nil && m.Func.Symbol != f.Name {
		return m.Func.Name
	}
	return f.Name
}

// namesByRecorded returns today's names for each recorded one.
func (s Set) namesByRecorded() map[string][]string {
	now := map[string][]string{}
	for f, m := range s.Matches() {
		now[f.Name] = append(now[f.Name], nameToday(f, m))
	}
	return now
}

// follow returns the recorded and today's names of a function that the settings call given. The last refresh knew
// it by the names in known, and now has today's names for each recorded one.
//
// It looks first for the names in earlier recordings. Next it tries the names at the last refresh, which a recording
// made since then has. The given name comes last, because after a rename it may be another function's.
func follow(given string, known settings.Followed, now map[string][]string) settings.Followed {
	var f settings.Followed
	for _, names := range [][]string{known.Recorded, known.Today} {
		for _, name := range names {
			f.Today = append(f.Today, now[name]...)
		}
		if f.Today != nil {
			break
		}
	}
	if f.Today == nil {
		f.Today = []string{given}
	}
	slices.Sort(f.Today)
	f.Today = slices.Compact(f.Today)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if slices.ContainsFunc(now[name], func(today string) bool { return slices.Contains(f.Today, today) }) {
			f.Recorded = append(f.Recorded, name)
		}
	}
	return f
}

// Choices says what is to be inlined into the functions that have been tuned.
type Choices struct {
	// Today holds the choices by the names in today's code, without type arguments.
	Today map[string]settings.Choice

	// Remembered has an entry for each name in the settings.
	Remembered map[string]settings.Tuned
}

// findChoices follows the tuned functions to today's code. Where two have become
// one, the choice for the first by name holds.
func (s Set) findChoices(cfg Config) Choices {
	if len(cfg.Settings.Choices) == 0 {
		return Choices{}
	}
	now := s.namesByRecorded()
	choices := Choices{Today: map[string]settings.Choice{}, Remembered: map[string]settings.Tuned{}}
	for _, name := range slices.Sorted(maps.Keys(cfg.Settings.Choices)) {
		tuned := cfg.Tuned[name]
		tuned.Followed = follow(name, tuned.Followed, now)
		choices.Remembered[name] = tuned
		for _, today := range tuned.Today {
			if _, taken := choices.Today[today]; !taken {
				choices.Today[today] = cfg.Settings.Choices[name]
			}
		}
	}
	return choices
}
