package bridge

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// checkRenames refuses a rename that was given and cannot apply, which is most
// likely misspelled.
func (r *refresh) checkRenames() error {
	if r.settings.Renames == nil {
		return nil
	}
	var recorded, current []string
	for _, part := range r.parts {
		for _, s := range part.Funcs {
			recorded = append(recorded, s.Name)
		}
	}
	for _, f := range r.today.Program().Funcs {
		current = append(current, f.Name)
	}
	for _, from := range slices.Sorted(maps.Keys(r.settings.Renames)) {
		to, sampled, matched := r.settings.Renames[from], false, false
		for _, part := range r.parts {
			for _, s := range part.Funcs {
				if s.Name == from {
					sampled, matched = true, matched || part.result.Match(s).Func != nil
				}
			}
		}
		problem := ""
		switch {
		case !sampled:
			problem = fmt.Sprintf("-rename %s=%s: the profile has no function %s; %s", from, to, from, suggest(from, recorded))
		case to != "" && !matched:
			problem = fmt.Sprintf("-rename %s=%s: today's code has no function %[2]s; %s, or forget it with -rename %[1]s=%[1]s", from, to, suggest(to, current))
		default:
			continue
		}
		if remembered, ok := r.rememberedRename(from); !ok || remembered != to {
			return errors.New(problem)
		}
		r.warn(problem)
	}
	return nil
}

func (r *refresh) rememberedRename(from string) (string, bool) {
	if r.state == nil {
		return "", false
	}
	to, ok := r.state.Settings.Renames[from]
	return to, ok
}

// suggest says how to correct a name, which reports show without its package's path.
func suggest(name string, known []string) string {
	if i := slices.IndexFunc(known, func(full string) bool { return strings.HasSuffix(full, "/"+name) || strings.HasSuffix(full, "."+name) }); i >= 0 {
		return "give the whole name, " + known[i]
	}
	return "spell it as pgorefresh explain does"
}
