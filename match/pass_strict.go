package match

import "github.com/pgorefresh/pgorefresh/ssacfg"

// proposeStrict finds functions with the same instructions: those that have the
// same callees too, if there are any.
func proposeStrict(m *matcher, n *node) []*ssacfg.Func {
	if same := few(m.index.byStrict[hashKey{n.old.Scheme, n.old.Strict.Mix(uint32(n.old.Call))}]); same != nil {
		return same
	}
	return few(m.index.byStrict[hashKey{n.old.Scheme, n.old.Strict}])
}

// admitStrict asks for more than the hash of a one-liner, which many share.
func admitStrict(m *matcher, n *node, c Candidate) bool {
	if c.Body < 1 {
		return false
	}
	return m.substantial(n) || c.Graph >= someGraph || c.Name >= sameName || c.Graph < 0 && c.Name >= sameBareName
}
