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
	if len(renames) == 0 {
		return nil, nil
	}
	var recorded []string
	forced, unmatched := map[string]bool{}, map[string]bool{}
	for f, m := range s.Matches() {
		recorded = append(recorded, f.Name)
		forced[f.Name] = forced[f.Name] || m.Reason == match.Forced
		unmatched[f.Name] = unmatched[f.Name] || m.Func == nil
	}
	for _, from := range slices.Sorted(maps.Keys(renames)) {
		var doubt *problem.Error
		switch to := renames[from]; {
		case !slices.Contains(recorded, from):
			doubt = problem.Newf(problem.BadRename, "%s=%s: the profile has no function %s; %s", from, to, from, suggest(from, recorded))
		case to != "" && !forced[from]:
			doubt = problem.Newf(problem.BadRename, "%s=%s: today's code has no function %s; %s", from, to, to, suggest(to, s.declaredNames()))
		default:
			continue
		}
		if to, ok := remembered[from]; !ok || to != renames[from] {
			return nil, doubt
		}
		if unmatched[from] { // Otherwise no sample is lost for want of the rename.
			doubt.Subject = from
			warnings = append(warnings, doubt)
		}
	}
	return warnings, nil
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
