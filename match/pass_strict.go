package match

import "github.com/pgorefresh/pgorefresh/ssacfg"

// proposeStrict finds functions with the same instructions.
func proposeStrict(m *matcher, n *node) []*ssacfg.Func {
	return few(m.index.byStrict[hashKey{n.old.Scheme, n.old.Strict}])
}

// admitStrict asks for more than the hash of a one-liner, which many share.
func admitStrict(m *matcher, n *node, c Candidate) bool {
	return m.substantial(n) || c.Graph >= someGraph || c.Name >= sameName || c.Graph < 0 && c.Name >= sameBareName
}
