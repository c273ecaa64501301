package machine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/shape"
)

// An instantiation holds the type arguments of both ends of one call.
type instantiation struct{ caller, callee []string }

// typeArgs returns ssacfg.Site.TypeArgs for a call that was seen in the given
// instantiations: a spelling that gives each of them back, or nil.
func typeArgs(seen []instantiation) []string {
	if len(seen) == 0 {
		return nil
	}
	var args []string
	for i, arg := range seen[0].callee {
		spellings := spell(arg, seen[0].caller)
		at := slices.IndexFunc(spellings, func(spelling string) bool {
			return !slices.ContainsFunc(seen, func(s instantiation) bool {
				return i >= len(s.callee) || !slices.Equal(shape.Fill([]string{spelling}, s.caller), s.callee[i:i+1])
			})
		})
		if at < 0 {
			return nil
		}
		args = append(args, spellings[at])
	}
	return args
}

// spell lists the ways to write arg with the caller's parameters, the most
// general first.
func spell(arg string, params []string) []string {
	var spellings []string
	var inside []int
	for i, p := range params {
		if p == arg {
			spellings = append(spellings, shape.Param(i))
		} else if strings.HasPrefix(p, "go.shape.") && strings.Contains(arg, p) {
			inside = append(inside, i)
		}
	}
	// One parameter may contain another, as go.shape.[]go.shape.int does go.shape.int, so longer
	// ones are replaced first. The other rotations of that order are tried after it.
	slices.SortStableFunc(inside, func(i, j int) int { return cmp.Compare(len(params[j]), len(params[i])) })
	for range inside {
		spelling := arg
		for _, i := range inside {
			spelling = strings.ReplaceAll(spelling, params[i], shape.Param(i))
		}
		spellings = append(spellings, spelling)
		inside = append(inside[1:], inside[0])
	}
	return append(spellings, arg)
}
