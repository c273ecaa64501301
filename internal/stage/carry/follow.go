package carry

import (
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/match"
)

// This file follows the functions that the settings name through renames.

// nameToday returns the name under which the refreshed profile has a sampled function.
func (c *Carried) nameToday(f *match.Sampled) string {
	if m := c.Matches.Match(f); m.Func != nil && m.Func.Symbol != f.Name {
		return m.Func.Name
	}
	return f.Name
}

// namesByRecorded returns today's names for each recorded one.
func (s Set) namesByRecorded() map[string][]string {
	now := map[string][]string{}
	for _, c := range s.Recordings {
		for _, f := range c.Samples.Funcs {
			now[f.Name] = append(now[f.Name], c.nameToday(f))
		}
	}
	return now
}

// follow returns the names of the function that had the recorded names, given
// today's names for each recorded one. Only if there is no such function does it
// go by the name that the user gave, which may by now be another function's.
func follow(given string, recorded []string, now map[string][]string) recording.Followed {
	var f recording.Followed
	for _, name := range recorded {
		f.Today = append(f.Today, now[name]...)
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
	Today map[string]recording.Choice

	// Remembered has an entry for each name in the settings.
	Remembered map[string]recording.Tuned
}

// findChoices follows the tuned functions to today's code. Where two have become
// one, the choice for the first by name holds.
func (s Set) findChoices(cfg Config) Choices {
	if len(cfg.Settings.Choices) == 0 {
		return Choices{}
	}
	now := s.namesByRecorded()
	choices := Choices{Today: map[string]recording.Choice{}, Remembered: map[string]recording.Tuned{}}
	for _, name := range slices.Sorted(maps.Keys(cfg.Settings.Choices)) {
		tuned := cfg.Tuned[name]
		tuned.Followed = follow(name, tuned.Recorded, now)
		choices.Remembered[name] = tuned
		for _, today := range tuned.Today {
			if _, taken := choices.Today[today]; !taken {
				choices.Today[today] = cfg.Settings.Choices[name]
			}
		}
	}
	return choices
}
