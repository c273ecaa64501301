package match

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A placer finds today's places for the sampled calls, once the functions are matched. It changes no match.
type placer struct {
	*matcher
	steps     map[stepKey]*step
	helpers   map[*pair][]*helper // see findHelpers
	blockOdds map[*ssacfg.Func]map[*ssacfg.Block]float64
	shapes    shapeMemory
	space     carrierSpace
}

func newPlacer(m *matcher) *placer {
	return &placer{
		matcher: m, steps: map[stepKey]*step{}, helpers: map[*pair][]*helper{},
		blockOdds: map[*ssacfg.Func]map[*ssacfg.Block]float64{}, shapes: newShapeMemory(),
	}
}

// A step says where one sampled call is made today.
type step struct {
	via     []hop // the calls that lead from the pair's function to the one that makes it
	hop           // the call itself
	callee  *ssacfg.Func
	quality Quality
	also    []int // other offsets that share its weight
}

// A hop is a place in one of today's functions.
type hop struct {
	f      *ssacfg.Func
	offset int
	site   *ssacfg.Site // nil if the call is not one that the model shows
	parked bool         // the way on from here is unknown
}

// A request is a sampled call that is to be placed in a pair's function.
type request struct {
	*pair
	m      *placer
	offset int
	callee *node

	old       *ssacfg.Line // its line in the old function, or nil
	line      *ssacfg.Line // what that line has become, or nil
	sure      bool         // more than its position speaks for line
	unspelled bool         // only its line can place it; see [pair.unspelled]
}

// A place is where a strategy would put a call, with the evidence for that.
// The quality of its step is the best that it can have.
type place struct {
	step
	fit    float64 // how well its site fits the callee
	near   float64 // how near it is to where the call is expected
	alike  float64 // how much its line says what the old one did
	claim  float64 // what it gains or loses by other calls' claims to it
	body   float64 // for a place in a helper, how much of the old function that has
	detour float64 // what it loses by the helpers on the way
	branch float64 // how likely the branch that leads to it is, beside the likeliest
}

// score is the one measure by which places are compared.
func (pl place) score() float64 {
	w := &tuned.Place
	sum := w.Near*pl.near + w.Alike*pl.alike + pl.claim + w.Whole*pl.body - pl.detour - w.Branch*(1-pl.branch)
	return sum * math.Sqrt(pl.fit)
}

// A strategy is one thing that may have become of a call.
type strategy struct {
	name string
	find func(request) []place
}

// A stage holds the strategies whose places compete with one another.
type stage struct {
	strategies []strategy

	// searches says that a place is believed only as far as its score goes. In the
	// other stages, a strategy knows how good its place is.
	searches bool
}

// stages are tried in order, until one has a place.
var stages = []stage{
	{strategies: []strategy{{"same-line", onSameLine}, {"retyped", onRetypedReceiver}, {"split", splitOnSameLine}}},
	{strategies: []strategy{{"other-line", onOtherLine}, {"split-nearby", splitNearby}, {"helper", inHelper}}, searches: true},
	{strategies: []strategy{{"between-lines", betweenLines}}},
}

type stepKey struct {
	pair   *pair
	offset int
	callee *node
}

// step places the call of c at an old offset, or returns nil.
func (m *placer) step(p *pair, offset int, c *node) *step {
	key := stepKey{p, offset, c}
	s, ok := m.steps[key]
	if !ok {
		s = m.request(p, offset, c).place()
		m.steps[key] = s
	}
	return s
}

func (m *placer) request(p *pair, offset int, c *node) request {
	r := request{pair: p, m: m, offset: offset, callee: c, old: p.n.old.Line(offset), unspelled: p.unspelled(offset, c)}
	r.line, r.sure = p.line(offset)
	return r
}

// place returns the step of the first stage that has one.
func (r request) place() *step {
	if r.callee.forbidden && !r.unspelled {
		return nil
	}
	for _, st := range stages {
		if s := r.best(st); s != nil {
			r.share(s)
			return s
		}
	}
	return nil
}

// best returns the best place that the strategies of a stage find, or nil.
func (r request) best(st stage) *step {
	var places []place
	for _, s := range st.strategies {
		if !off(s.name) {
			places = append(places, s.find(r)...)
		}
	}
	if places = slices.DeleteFunc(places, r.followsOldName); len(places) == 0 {
		return nil
	}
	r.weighBranches(places)
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(b.score(), a.score()) })
	s, score := places[0].step, places[0].score()
	if !st.searches {
		return &s
	}
	if score < tuned.Place.Least {
		return nil
	}
	tied := len(places) > 1 && score-places[1].score() < tuned.Score.Margin
	unseenHop := slices.ContainsFunc(s.via, func(h hop) bool { return h.site == nil })
	if score < tuned.Place.Strong || tied || unseenHop || r.unforeseeable(s) {
		s.quality = Guessed
	}
	return &s
}

// weighingBranches is the name by which the evaluation command leaves out weighBranches.
const weighingBranches = "branch"

// weighBranches prefers, of places that are otherwise about as good, the one that is
// likelier to run. No sample can say which of two new variants a function calls.
func (r request) weighBranches(places []place) {
	top := 0.0
	for i := range places {
		places[i].branch = 1
		top = max(top, places[i].score())
	}
	if len(places) == 1 || off(weighingBranches) {
		return
	}
	odds, likeliest := make([]float64, len(places)), 0.0
	for i, pl := range places {
		odds[i] = 1
		for _, h := range append(slices.Clip(pl.via), pl.hop) {
			odds[i] *= r.m.odds(h.f, h.offset)
		}
		if top-pl.score() < tuned.Place.Branch {
			likeliest = max(likeliest, odds[i])
		}
	}
	for i := range places {
		if likeliest > 0 {
			places[i].branch = min(1, odds[i]/likeliest)
		}
	}
}

// unspelled reports whether the call of c at an old offset cannot be found by its callee's
// name, so that only its line can place it. That holds for a call that the compiler
// inserts, and for one of code that cannot be seen.
func (p *pair) unspelled(offset int, c *node) bool {
	if c.passesThrough() && !compiler.InRuntime(c.name) {
		return true
	}
	if !compiler.MayInsert(p.n.name, c.name) && !c.passesThrough() {
		return false
	}
	old := p.n.old.Line(offset)
	return old == nil || !slices.ContainsFunc(old.Sites, func(s *ssacfg.Site) bool { return s.Kind == ssacfg.Static && s.Key == c.key })
}

// unforeseeable reports whether, in an edited function, it is up to the
// compiler whether a call is still made where it was placed.
func (r request) unforeseeable(s step) bool {
	if s.site != nil && s.site.Deferred {
		return true
	}
	if !r.unspelled || r.f.Scheme != ssacfg.SourceScheme || compiler.Interrupts(r.callee.name) {
		return false
	}
	l := s.f.Line(s.offset)
	rewritten := s.site == nil && r.old != nil && l != nil && sameScheme(r.n.old, r.f) && !r.sameText(r.old, l)
	return rewritten || compiler.DependsOnAnalysis(r.callee.name)
}

// named reports whether the old line called c by name.
func (p *pair) named(old *ssacfg.Line, c *node) bool {
	return slices.ContainsFunc(old.Sites, func(s *ssacfg.Site) bool { return s.Key == c.key })
}

// odds estimates how likely a call of f is to get to an offset, if nothing fails. It is 1 if f has no blocks.
func (m *placer) odds(f *ssacfg.Func, offset int) float64 {
	if len(f.Blocks) == 0 {
		return 1
	}
	if m.blockOdds[f] == nil {
		m.blockOdds[f] = f.Odds(0)
	}
	return m.blockOdds[f][f.BlockAt(offset)]
}
