package match

import "github.com/pgorefresh/pgorefresh/ssacfg"

// minLooseBlocks is the size below which unrelated functions often have the
// same kinds of operations in the same number of blocks.
const minLooseBlocks = 4

// proposeLoose finds functions whose blocks have the same kinds of operations,
// whatever their operands.
func proposeLoose(m *matcher, n *node) []*ssacfg.Func {
	found := few(m.index.byLoose[hashKey{n.old.Scheme, n.old.Loose}])
	if len(found) == 0 || len(found[0].Blocks) < minLooseBlocks {
		return nil
	}
	return found
}

func admitLoose(_ *matcher, _ *node, c Candidate) bool {
	return c.convincingBody()
}
