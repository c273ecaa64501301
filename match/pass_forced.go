package match

// matchForced applies the user's renames.
func (m *matcher) matchForced() {
	for _, n := range m.all {
		to, ok := m.Renames[n.name]
		if !ok {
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
