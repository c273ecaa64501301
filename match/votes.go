package match

import "slices"

// votes counts what each thing was seen to become.
type votes[K, V comparable] map[K][]tally[V]

type tally[V comparable] struct {
	value V
	count int
}

func (v votes[K, V]) add(from K, to V) {
	i := slices.IndexFunc(v[from], func(t tally[V]) bool { return t.value == to })
	if i < 0 {
		i, v[from] = len(v[from]), append(v[from], tally[V]{value: to})
	}
	v[from][i].count++
}

func (v votes[K, V]) count(from K, to V) int {
	for _, t := range v[from] {
		if t.value == to {
			return t.count
		}
	}
	return 0
}

// best returns what from became most often; the earliest seen wins a tie.
func (v votes[K, V]) best(from K) (to V, ok bool) {
	most := 0
	for _, t := range v[from] {
		if t.count > most {
			to, most = t.value, t.count
		}
	}
	return to, most > 0
}
