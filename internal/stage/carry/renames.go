package carry

import (
	"maps"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/match"
)

// checkRenames fails if a new rename cannot apply, since it is most likely
// misspelled. For one that the profile remembered it returns a warning.
func (s Set) checkRenames(renames, remembered map[string]string) (warnings []*problem.Error, err error) {
	for _, from := range slices.Sorted(maps.Keys(renames)) {
		doubt := s.checkRename(from, renames[from])
		if doubt == nil {
			continue
		}
		if to, ok := remembered[from]; !ok || to != renames[from] {
			return nil, doubt
		}
		if s.unmatched(from) {
			doubt.Subject = from
			warnings = append(warnings, doubt)
		}
	}
	return warnings, nil
}

// unmatched reports whether a function is recorded and has no match. Only then does it matter that its rename does not apply.
func (s Set) unmatched(name string) bool {
	return slices.ContainsFunc(s.Builds, func(c *Carried) bool {
		return slices.ContainsFunc(c.Samples.Funcs, func(f *match.Sampled) bool { return f.Name == name && c.Matches.Match(f).Func == nil })
	})
}

// checkRename returns what is wrong with a rename, or nil.
func (s Set) checkRename(from, to string) *problem.Error {
	var recorded []string
	matched := false
	for _, c := range s.Builds {
		for _, f := range c.Samples.Funcs {
			recorded = append(recorded, f.Name)
			if f.Name == from && c.Matches.Match(f).Reason == match.Forced {
				matched = true
			}
		}
	}
	var doubt *problem.Error
	switch {
	case !slices.Contains(recorded, from):
		doubt = problem.Newf(problem.BadRename, "%s=%s: the profile has no function %s; %s", from, to, from, suggest(from, recorded))
	case to != "" && !matched:
		doubt = problem.Newf(problem.BadRename, "%s=%s: today's code has no function %s; %s", from, to, to, suggest(to, s.declaredNames()))
	default:
		return nil
	}
	return doubt
}

// declaredNames returns the names of all of today's functions.
func (s Set) declaredNames() []string {
	var names []string
	for _, f := range s.Today.Program().Funcs {
		names = append(names, f.Name)
	}
	return names
}

// suggest says how to correct a name. Reports show names without their package's
// path, so that is the likely slip.
func suggest(name string, known []string) string {
	for _, full := range known {
		if strings.HasSuffix(full, "/"+name) || strings.HasSuffix(full, "."+name) {
			return "give the whole name, " + full
		}
	}
	return "spell it as pgorefresh explain does"
}
