package draft

import (
	"cmp"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

const (
	// minLikelyShare is the share of the hot weight that a refused rename must concern to be worth the user's time.
	minLikelyShare = 0.02

	// maxLikely is how many of them are listed.
	maxLikely = 5
)

// likely returns the heavy losses for which the matcher has a likely candidate, heaviest first.
func (d Draft) likely(fit Fit) []recording.Likely {
	lost := map[string]int64{} // A function without a match keeps its recorded name.
	for e, weight := range fit.Lost {
		for _, name := range slices.Compact([]string{linkname.Key(e.Caller), linkname.Key(e.Callee)}) {
			lost[name] = count.Add(lost[name], weight)
		}
	}
	var list []recording.Likely
	for f, m := range d.Carried.Matches() {
		if weight := lost[f.Name]; m.Likely && weight > 0 && float64(weight) >= minLikelyShare*float64(fit.Hot.Checked()) {
			list = append(list, recording.Likely{Old: f.Name, New: m.RunnerUp.Func.Name, Weight: weight})
			if other := m.TiedWith.Func; other != nil {
				list = append(list, recording.Likely{Old: f.Name, New: other.Name, Weight: weight})
			}
			delete(lost, f.Name)
		}
	}
	slices.SortStableFunc(list, func(a, b recording.Likely) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Old, b.Old))
	})
	return list[:min(len(list), maxLikely)]
}
