package match

// matchForced applies the user's renames. One whose target is gone steps aside if
// the old function is back.
func (m *matcher) matchForced() {
	for _, n := range m.all {
		to, ok := m.Renames[n.name]
		reverted := ok && to != "" && m.lookup(to) == nil && m.lookup(n.name) != nil
		if !ok || reverted {
			continue
		}
		if m.claimed[n.Func] == n {
			delete(m.claimed, n.Func)
		}
		n.Match, n.settled, n.mode = Match{}, false, Expected
		if f := m.lookup(to); f != nil {
			m.accept(n, Candidate{Func: f, Score: 1, Body: -1, Name: -1, Graph: -1}, Forced, Adjusted)
		} else {
			n.barred = true
		}
	}
}
