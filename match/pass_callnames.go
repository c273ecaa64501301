package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// minCallNames is how many different callees make a function recognizable.
const minCallNames = 2

// proposeCallNames finds functions with the same call hash, and, since a
// profile shows only some calls and callees get renamed, those that make all
// the calls that n is known to make.
func proposeCallNames(m *matcher, n *node) []*ssacfg.Func {
	keys := m.calleeKeys(n)
	if len(keys) < minCallNames {
		return nil
	}
	var rarest []*ssacfg.Func
	for i, key := range keys {
		callers := m.index.byCallee[key]
		for _, renamed := range m.keys[key] {
			if len(callers) <= maxScanned {
				callers = slices.Concat(callers, m.index.byCallee[renamed])
			}
		}
		if i == 0 || len(callers) < len(rarest) {
			rarest = callers
		}
	}
	found := slices.Clone(few(m.index.byCalls[n.old.Call]))
	if len(rarest) <= maxScanned {
		for _, f := range rarest {
			if !slices.Contains(found, f) && m.shareCalled(keys, f) == 1 {
				found = append(found, f)
			}
		}
	}
	return few(found)
}

func admitCallNames(m *matcher, n *node, c Candidate) bool {
	if !sameScheme(n.old, c.Func) { // the calls are then all that Body measures
		return c.Graph >= someGraph || c.Name >= likeName || len(m.calleeKeys(n)) > minCallNames && c.Graph < 0
	}
	return c.convincingBody()
}

// calleeKeys returns the distinct callees that n is known to name.
func (m *matcher) calleeKeys(n *node) []ssacfg.Key {
	if n.old.Scheme != "" {
		return m.callsOf(n.old)
	}
	var keys []ssacfg.Key
	for _, c := range n.callees {
		if c.parent == nil {
			keys = append(keys, c.key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
