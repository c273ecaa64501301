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
		return c.Graph >= someGraph || c.Name >= 0.5 || len(m.calleeKeys(n)) > minCallNames && c.Graph < 0
	}
	return c.Body >= fairBody && c.Graph != 0 || c.Body >= strongBody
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

// namedCalls returns the sorted, distinct keys of the calls that f spells out.
func namedCalls(f *ssacfg.Func) []ssacfg.Key {
	var keys []ssacfg.Key
	for _, l := range f.Lines {
		for _, s := range l.Sites {
			if s.Key != 0 && s.Kind != ssacfg.Inserted {
				keys = append(keys, s.Key)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// callsOf is namedCalls, remembered once f has a body.
func (m *matcher) callsOf(f *ssacfg.Func) []ssacfg.Key {
	keys, ok := m.called[f]
	if !ok && f.Lines != nil {
		keys = namedCalls(f)
		m.called[f] = keys
	}
	return keys
}

// shareCalled returns the share of the old keys that f calls, renamed or not.
func (m *matcher) shareCalled(keys []ssacfg.Key, f *ssacfg.Func) float64 {
	has := m.callsOf(f)
	calls := func(k ssacfg.Key) bool { _, ok := slices.BinarySearch(has, k); return ok }
	found := 0
	for _, key := range keys {
		if calls(key) || slices.ContainsFunc(m.keys[key], calls) {
			found++
		}
	}
	return float64(found) / float64(len(keys))
}
