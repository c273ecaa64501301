package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// Today's functions come without bodies, since reading those is most of a refresh's work. Whatever
// looks into a body asks for it here, so no result depends on what else happens to have been read.

// body returns a function, once it has its lines and closures if it can have any.
func (m *matcher) body(f *ssacfg.Func) *ssacfg.Func {
	if f.Lines == nil {
		m.Model([]*ssacfg.Func{f})
	}
	return f
}

// prefetch reads bodies that are about to be asked for. That only saves time, since each batch checks the types that it needs anew.
func (m *matcher) prefetch(funcs []*ssacfg.Func) { m.Model(funcs) }

// prefetchSettled reads at once the settled functions that withOldBody is likely to be asked for one by one:
// the callers of a function that is gone, and the callees of an unsettled one that is gone or calls a func value.
func (m *matcher) prefetchSettled() {
	var funcs []*ssacfg.Func
	for _, n := range m.all {
		byValue := n.Func != nil && slices.ContainsFunc(slices.Collect(n.Func.Sites()), func(s *ssacfg.Site) bool { return s.Kind == ssacfg.Dynamic })
		for _, c := range n.callees {
			if n.settled && c.pending() {
				funcs = append(funcs, n.Func.Outermost())
			}
			if c.settled && !n.settled && (n.Func == nil || byValue) {
				funcs = append(funcs, c.Func.Outermost())
			}
		}
	}
	m.prefetch(funcs)
}

// withOldBody gives a settled function its body, which is both its old code and today's. The calls of such a function
// stay where they are, so its body matters only for what becomes of the functions that it calls or is called by.
func (m *matcher) withOldBody(n *node) *node {
	if !n.settled || n.old.Scheme != "" {
		return n
	}
	m.body(n.Func.Outermost())
	if f := n.Func.WithBody(); f != nil {
		m.claimed[f], n.old = n, f
	}
	return n
}

// codeOf returns the match of n, with its body if it has one.
func (m *matcher) codeOf(n *node) *ssacfg.Func {
	if n.settled && m.withOldBody(n).old.Scheme != "" {
		return n.old
	}
	return m.body(n.Func)
}
