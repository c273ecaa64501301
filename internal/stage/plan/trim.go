package plan

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
)

// This file turns the hot lines of hosts cold until the hosts keep to some rules.
// The compiler knows only lines, so all the calls on one go together.

// A rule is a limit on what is inlined into a host.
type rule struct {
	reason recording.Reason

	// excess says how far a host is over the limit, in the unit of size. It is given the
	// host without any hot line and as it is planned.
	excess func(plain, planned *inliner.Node) int

	// size says how much a copy counts towards the limit.
	size func(*inliner.Node) int

	// byCallee turns all the lines that inline one function cold together.
	byCallee bool
}

// anyExcess is the excess of a rule that lets no line stay that counts towards it.
func anyExcess(_, _ *inliner.Node) int { return math.MaxInt }

// A scope says which lines may be turned cold.
type scope bool

const (
	proposedLine scope = false // only those that no measured edge makes hot
	anyLine      scope = true
)

// A trimmer applies rules to one host after another.
type trimmer struct {
	*survey
	code     inliner.Code
	scope    scope
	measured map[edges.Site]bool
	proposed map[edges.Site]int64

	cold     map[edges.Site]bool // the lines that have been turned cold
	used     map[edges.Site]bool // the lines that still make the compiler inline something
	withheld []recording.Withheld
}

// trim applies the rules in order to every host. It returns d without the
// proposals that turned cold or are of no use, and with the measured calls that
// turned cold withheld.
func (s *survey) trim(d draft.Draft, scope scope, rules ...rule) draft.Draft {
	t := s.newTrimmer(d, scope)
	for _, host := range s.sortedHosts() {
		t.trimHost(host, rules)
	}
	d.Proposed = slices.DeleteFunc(slices.Clone(d.Proposed), t.drops)
	return withholdCalls(d, t.withheld)
}

func (s *survey) newTrimmer(d draft.Draft, scope scope) *trimmer {
	t := trimmer{survey: s, code: d.Carried.Today, scope: scope, measured: map[edges.Site]bool{}, proposed: map[edges.Site]int64{}}
	for e := range d.Edges().Hot() {
		t.measured[e.Site()] = true
	}
	for _, e := range d.Proposed {
		t.proposed[e.Site()] = count.Add(t.proposed[e.Site()], e.Weight)
	}
	return t.restarted()
}

// restarted returns a trimmer for the same draft that has turned no line cold.
func (t trimmer) restarted() *trimmer {
	t.cold, t.used, t.withheld = map[edges.Site]bool{}, map[edges.Site]bool{}, nil
	return &t
}

// drops reports whether a proposal for a trimmed host has turned cold or is of no use.
func (t *trimmer) drops(e draft.Inferred) bool {
	if e.By == recording.Nested {
		return !t.used[e.Site()]
	}
	callee, _ := t.code.Describe(e.To)
	return t.cold[e.Site()] || callee.Obstacle != ""
}

// trimHost applies the rules to a host. It returns what is then inlined into it, or nil if its body is not known.
func (t *trimmer) trimHost(host inliner.Instance, rules []rule) *inliner.Node {
	plain := t.Expand(host, func(*inliner.Node) bool { return false })
	if plain == nil {
		return nil
	}
	isHot := func(n *inliner.Node) bool { return t.Hot(keyOf(host, n)) && !t.cold[keyOf(host, n)] }
	planned := t.Expand(host, isHot)
	for _, r := range rules {
		for excess := r.excess(plain, planned); excess > 0; excess = r.excess(plain, planned) {
			worst := t.leastGainful(planned, r, excess)
			if worst == nil {
				break
			}
			for _, l := range worst {
				t.turnCold(host, l, r.reason)
			}
			planned = t.Expand(host, isHot)
		}
	}
	for n := range planned.All() {
		if n.NeedsHeat {
			t.used[keyOf(host, n)] = true
		}
	}
	return planned
}

// A hotLine is a key of a host with the copies that it makes. A nested key makes
// one wherever the body around it is inlined.
type hotLine struct {
	key    edges.Site
	copies []*inliner.Node // one for each distinct call
	weight int64
	size   int
}

// leastGainful returns the lines of a host that go next under a rule: those with the least
// weight for what they count towards its limit. It returns nil if none in the scope counts.
func (t *trimmer) leastGainful(host *inliner.Node, r rule, excess int) []*hotLine {
	var groups [][]*hotLine
	groupOf := map[string]int{} // by callee
	for _, l := range t.countingLines(host, r) {
		callee := l.copies[0].Name
		if i, ok := groupOf[callee]; ok && r.byCallee {
			groups[i] = append(groups[i], l)
		} else {
			groupOf[callee] = len(groups)
			groups = append(groups, []*hotLine{l})
		}
	}
	if groups == nil {
		return nil
	}
	return slices.MinFunc(groups, func(a, b []*hotLine) int { return cmp.Compare(t.gain(a, r, excess), t.gain(b, r, excess)) })
}

// gain returns the weight of some lines over their size.
func (t *trimmer) gain(lines []*hotLine, r rule, excess int) float64 {
	weight, size := 0.0, 0
	for _, l := range lines {
		weight += float64(max(l.weight, t.proposed[l.key])) // A guessed call has no samples, only its proposal.
		size += l.size
	}
	if r.byCallee {
		// All the copies of a callee are a large step, which a small excess does not call for.
		size = min(size, excess)
	}
	return weight / float64(size)
}

// countingLines returns, in order, the lines in the scope that count towards a rule's limit.
func (t *trimmer) countingLines(host *inliner.Node, r rule) []*hotLine {
	lines := map[int]*hotLine{}
	for n := range host.All() {
		key := keyOf(host.Instance, n)
		if !n.NeedsHeat || (t.scope == proposedLine && t.measured[key]) {
			continue
		}
		if lines[n.Key] == nil {
			lines[n.Key] = &hotLine{key: key}
		}
		l := lines[n.Key]
		l.size += r.size(n)
		if !slices.ContainsFunc(l.copies, func(other *inliner.Node) bool { return callOf(other) == callOf(n) }) {
			l.copies = append(l.copies, n)
			l.weight = count.Add(l.weight, t.weight(host.Instance, n))
		}
	}
	var counting []*hotLine
	for _, key := range slices.Sorted(maps.Keys(lines)) {
		if lines[key].size > 0 {
			counting = append(counting, lines[key])
		}
	}
	return counting
}

func (t *trimmer) turnCold(host inliner.Instance, l *hotLine, why recording.Reason) {
	t.cold[l.key] = true
	if !t.measured[l.key] {
		return
	}
	for _, n := range l.copies {
		t.withheld = append(t.withheld, recording.Withheld{Caller: host.Name, Offset: l.key.Offset, Callee: n.Name, Reason: why, Weight: t.weight(host, n)})
	}
}
