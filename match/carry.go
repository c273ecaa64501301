package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Frame is a recorded stack frame.
type Frame struct {
	Func     *Sampled
	Name     string   // the whole link name
	TypeArgs []string // within Name
	Line     int      // 0 if it was not recorded
}

// A Placed is a frame in today's code.
type Placed struct {
	// From is the index of the recorded frame that this one stands for, or,
	// if Added is set, that it was added below.
	From  int
	Added bool

	// Folded says that the recorded frame's callee was inlined into it by hand,
	// so that the next frame stands for both. Its other fields are the next one's.
	Folded bool

	Name     string
	TypeArgs []string     // within Name
	Func     *ssacfg.Func // nil if it passes through or has no match
	Offset   int          // for a frame that is to be parked, roughly where its code was
	Also     []int        // other offsets in Func that share the call's weight

	// Quality is that of the call that the frame makes. If it is Unmatched, the
	// frame is to be parked. For a leaf it only says whether there is a line.
	Quality Quality

	// Contextual says that Name or Func depends on the frames above.
	Contextual bool
}

// Learn looks through a stack, outermost frame first, for what its call sites
// say about type arguments. Given every stack before Carry is, it lets Carry
// name generic functions even where no call site shows their type arguments.
func (r *Result) Learn(stack []Frame) {
	involvesGenerics := func(f Frame) bool {
		n := r.m.nodes[f.Func]
		genericToday := n.Func != nil && n.Func.Generic
		return f.TypeArgs != nil || genericToday
	}
	if slices.ContainsFunc(stack, involvesGenerics) {
		(&carrier{m: r.m, stack: stack, learning: true}).carry()
	}
}

// Carry moves a stack, outermost frame first, to today's code. Every recorded
// frame gives one frame, in order, and others may be added between them.
func (r *Result) Carry(stack []Frame) []Placed {
	return slices.Clone((&carrier{m: r.m, stack: stack}).carry())
}

// A carrier walks one stack from the root, because a call site decides which
// function its callee is, and with which type arguments.
type carrier struct {
	m        *placer
	stack    []Frame
	learning bool    // it only gathers type arguments; see [Result.Learn]
	scopes   []scope // of the frames so far
	out      []Placed
}

// A scope is the function of today in which a recorded frame is placed.
type scope struct {
	pair       *pair // nil if there is none
	name       string
	args       []string
	quality    Quality
	contextual bool

	vouched  bool // the recording is the authority on its name; see keepRecorded
	disputed bool // our model gave it another name
}

// lost reports whether the frame's function has no place in today's code.
func (in scope) lost() bool { return in.pair == nil && in.quality != Unchecked }

// unseen reports whether there is no code to check the frame against.
func (in scope) unseen() bool { return in.pair == nil || (in.pair.f.Lines == nil && !in.pair.same) }

// carrierSpace is the memory that one carrier passes on to the next.
type carrierSpace struct {
	scopes []scope
	out    []Placed
}

// carry returns the placed frames, which the next carrier overwrites.
func (c *carrier) carry() []Placed {
	if len(c.stack) == 0 {
		return nil
	}
	c.out, c.scopes = c.m.space.out[:0], c.m.space.scopes[:0]
	c.scopes = append(c.scopes, c.enter(0, entrance{}))
	for i := range len(c.stack) - 1 {
		c.scopes = append(c.scopes, c.call(i))
	}
	c.leaf(c.scopes[len(c.stack)-1])
	// A folded frame takes its place from the frame after it, so this goes from the leaf up.
	for i := len(c.out) - 2; i >= 0; i-- {
		if from := c.out[i].From; c.out[i].Folded {
			c.out[i] = c.out[i+1]
			c.out[i].From, c.out[i].Added, c.out[i].Folded, c.out[i].Also = from, false, true, nil
		}
	}
	c.m.space = carrierSpace{c.scopes, c.out}
	return c.out
}

func (c *carrier) node(i int) *node { return c.m.nodes[c.stack[i].Func] }

func (c *carrier) offset(i int) int { return c.stack[i].Line - c.stack[i].Func.Start }

// emit appends a frame that stands for frame i. The pointer is valid until the next one is appended.
func (c *carrier) emit(i int, in scope, offset int, q Quality) *Placed {
	p := Placed{From: i, Name: in.name, TypeArgs: in.args, Offset: offset, Quality: q, Contextual: in.contextual}
	if in.pair != nil {
		p.Func = in.pair.f
	}
	c.out = append(c.out, p)
	return &c.out[len(c.out)-1]
}

// call places frame i, and returns its callee's scope.
func (c *carrier) call(i int) scope {
	in, offset := c.scopes[i], c.offset(i)
	if c.stack[i].Line == 0 {
		return c.callWithoutLine(i)
	}
	if !in.lost() && in.unseen() {
		c.emit(i, in, offset, Unchecked)
		return c.enter(i+1, entrance{})
	}
	if !in.lost() {
		if s := c.step(i); s != nil {
			return c.follow(i, s)
		}
		_, _, offset = in.pair.window(offset)
	}
	if next, ok := c.reshape(i); ok {
		return next
	}
	c.emit(i, in, offset, Unmatched)
	return c.enter(i+1, entrance{})
}

// behindAdapter is the name by which the evaluation command leaves out the search behind an adapter.
const behindAdapter = "adapter"

// step returns the place of frame i's call, or nil.
func (c *carrier) step(i int) *step {
	p, n := c.scopes[i].pair, c.node(i)
	if s := c.stepInRecursion(i); s != nil {
		return s
	}
	if s := c.m.step(p, c.offset(i), c.node(i+1)); s != nil || p.f != n.namesake || off(behindAdapter) {
		return s
	}
	// The frame is in an adapter, which gets to the body by a way that the model does not show.
	s := c.stepBehind(i, hop{f: p.f, parked: true})
	if s != nil {
		s.quality = Guessed
	}
	return s
}

// stepBehind returns a new step that places frame i's call in the body behind an adapter, or nil.
func (c *carrier) stepBehind(i int, adapter hop) *step {
	n := c.node(i)
	s := c.m.step(c.m.pair(n, n.Func), c.offset(i), c.node(i+1))
	if s == nil {
		return nil
	}
	behind := *s
	behind.via = slices.Concat([]hop{adapter}, s.via)
	return &behind
}

// stepInRecursion places a call of a recursive function whose frame is in an adapter. The
// adapter's call of the body looks like the recursion, but all the old calls lie behind it.
func (c *carrier) stepInRecursion(i int) *step {
	p, n := c.scopes[i].pair, c.node(i)
	if p.f != n.namesake || !isThin(p.f) || !n.recursive() || off(behindAdapter) {
		return nil
	}
	for site := range p.f.Sites() {
		if c.m.callee(site) == n.Func {
			return c.stepBehind(i, hop{f: p.f, offset: site.Offset, site: site})
		}
	}
	return nil
}

// follow emits frame i at a step, with the frames on the way to that, and returns its callee's scope.
func (c *carrier) follow(i int, s *step) scope {
	in, offset, callee := c.scopes[i], c.offset(i), c.node(i+1)
	hops := append(slices.Clip(s.via), s.hop)
	args := argsOnTheWay(in, hops)
	by := entrance{step: s, vouched: in.vouched && len(hops) == 1}
	by.args, by.ambiguous = c.siteArgs(i, in.pair, s, args[len(hops)-1])
	next := c.enter(i+1, by)
	quality := min(s.quality, in.quality, next.quality)
	if len(hops) > 1 || s.offset != offset || in.name != c.stack[i].Name || next.name != c.stack[i+1].Name {
		quality = min(quality, Adjusted)
	}
	for k, h := range hops[1:] {
		if h.f.Generic && args[k+1] == nil {
			quality = Unmatched
		}
		if h.f.NumberUnsure {
			quality = min(quality, Guessed)
		}
	}
	unknownCallee := callee.passesThrough() && !compiler.InRuntime(callee.name)
	if quality != Unmatched && (in.disputed || next.disputed || unknownCallee) {
		quality = Unchecked
	}
	if quality == Unmatched || quality < c.m.MinQuality {
		c.emit(i, in, hops[0].offset, Unmatched)
		return next
	}
	for k, h := range hops {
		p := c.emit(i, in, h.offset, quality)
		if k > 0 {
			p.Added, p.Func, p.TypeArgs, p.Name = true, h.f, args[k], spell(h.f, args[k])
		}
		if h.parked {
			p.Quality = Unmatched
		}
	}
	if s.also != nil {
		c.out[len(c.out)-1].Also = s.also
	}
	return next
}

// An entrance is the call by which a frame is reached. It is zero if that was not placed.
type entrance struct {
	step      *step
	args      []string // the type arguments that its site gives the callee, or nil
	ambiguous bool     // another call on its line may be meant, which gives others
	vouched   bool     // the recording is the authority on its caller's name
}

// enter returns the scope of frame i.
func (c *carrier) enter(i int, by entrance) scope {
	n, frame := c.node(i), c.stack[i]
	f, quality := n.Func, n.Quality
	if by.step != nil && by.step.callee != f {
		f, quality = by.step.callee, by.step.quality
	}
	switch {
	case n.passesThrough():
		return scope{name: frame.Name, args: frame.TypeArgs, quality: Unchecked}
	case f == nil:
		if in, ok := c.dissolved(n); ok {
			return in
		}
		if in, ok := c.traced(n); ok {
			return in
		}
		return scope{name: frame.Name, args: frame.TypeArgs, quality: Unmatched}
	}
	in := scope{pair: c.m.pair(n, f), quality: quality, contextual: f != n.Func}
	if n.parent != nil && n.old.MethodTypeParams > 0 {
		frame.TypeArgs = linkname.Parse(frame.Name).AllTypeArgs()
	}
	named := Precise // how sure the name is
	if f.Generic {
		in.args, named = c.typeArgs(frame, f, by)
	}
	in.name = c.m.name(frame, n, f, in.args)
	if c.m.nameUnsure(frame, n, f) {
		named = min(named, Guessed)
	}
	in = c.keepRecorded(frame, by, in)
	in.quality = min(in.quality, named)
	if f.Generic {
		in.contextual = in.contextual || in.disputed || !slices.Equal(in.args, frame.TypeArgs)
		if c.learning && by.args != nil {
			c.m.shapes.learn(f, frame.TypeArgs, in.args)
		}
	}
	return in
}

// leaf places the last frame, which makes no call and so matters only to people.
func (c *carrier) leaf(in scope) {
	i := len(c.stack) - 1
	offset := c.offset(i)
	switch {
	case c.stack[i].Line == 0 || in.lost():
		c.emit(i, in, offset, Unmatched)
	case in.unseen():
		c.emit(i, in, offset, Unchecked)
	default:
		l, _ := in.pair.line(offset)
		if l != nil || in.pair.same {
			if l != nil {
				offset = l.Offset
			}
			c.emit(i, in, offset, Adjusted)
			return
		}
		_, _, want := in.pair.window(offset)
		c.emit(i, in, want, Guessed)
	}
}
