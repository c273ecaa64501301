package match

import (
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A callList indexes the calls of a function.
type callList struct {
	byKey    map[ssacfg.Key][]*ssacfg.Site
	keys     []ssacfg.Key   // of the calls that it spells out, sorted
	distinct []*ssacfg.Site // one call of each callee, operation and type of func value, those by name last
}

// callsIn returns the index of f's calls, which it remembers if f has a body.
func (m *matcher) callsIn(f *ssacfg.Func) *callList {
	if list := m.callLists[f]; list != nil {
		return list
	}
	list := &callList{byKey: map[ssacfg.Key][]*ssacfg.Site{}}
	type kind struct {
		key       ssacfg.Key
		callee    string
		signature ssacfg.Hash
		deferred  bool
	}
	seen := map[kind]bool{}
	var named []*ssacfg.Site
	for s := range m.body(f).Sites() {
		k, spelled := kind{s.Key, s.Callee, s.Signature, s.Deferred}, s.Key != 0 && s.Kind != ssacfg.Inserted
		if spelled {
			list.byKey[s.Key] = append(list.byKey[s.Key], s)
		}
		switch {
		case seen[k]:
		case spelled && !s.Deferred:
			named = append(named, s)
		default:
			list.distinct = append(list.distinct, s)
		}
		seen[k] = true
	}
	list.keys, list.distinct = slices.Sorted(maps.Keys(list.byKey)), append(list.distinct, named...)
	if f.Lines != nil {
		m.callLists[f] = list
	}
	return list
}

// callsOf returns the sorted, distinct keys of the calls that f spells out.
func (m *matcher) callsOf(f *ssacfg.Func) []ssacfg.Key { return m.callsIn(f).keys }

// sitesFor returns a bounded number of f's calls, among which is the one that fits c best.
func (m *matcher) sitesFor(f *ssacfg.Func, c *node) []*ssacfg.Site {
	list := m.callsIn(f)
	if len(list.distinct) <= maxScanned {
		return list.distinct
	}
	return slices.Concat(first(list.byKey[c.key], maxScanned), first(list.byKey[c.newKey], maxScanned), first(list.distinct, maxScanned))
}

// shareCalled returns the share of the old keys that f calls, renamed or not.
func (m *matcher) shareCalled(keys []ssacfg.Key, f *ssacfg.Func) float64 {
	byKey := m.callsIn(f).byKey
	calls := func(k ssacfg.Key) bool { return byKey[k] != nil }
	found := 0
	for _, key := range keys {
		if calls(key) || slices.ContainsFunc(m.renamedKeys[key], calls) {
			found++
		}
	}
	return float64(found) / float64(len(keys))
}
