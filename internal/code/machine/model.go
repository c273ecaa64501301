package machine

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// Model gives lines, sites and blocks to functions that Index returned and to their
// closures, and seals them. It passes over other functions and those already modelled.
//
// A function's lines are the union over its physical bodies and as many of its
// inlined copies as add a line, a call or a shape. Its blocks, and the hashes of each
// line, come from the first of these that has them. A callee is named as Index
// names it, so a copy of a closure goes by the declared name.
func (b *Binary) Model(funcs []*ssacfg.Func) {
	var g errgroup.Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	for _, outer := range funcs {
		for f := range outer.All() {
			if fn := b.index().byKey[f.Name]; fn != nil && fn.Func == f && f.Scheme == "" {
				f.Scheme = ssacfg.Scheme(b.GOARCH + "/1")
				g.Go(func() error {
					b.model(fn)
					return nil
				})
			}
		}
	}
	_ = g.Wait() // None fails.
}

// linesOf returns the lines on which a copy has instructions, without decoding them.
func (b *Binary) linesOf(c copyOf) []int32 {
	p := b.positions(c.host)
	var lines []int32
	from := uint32(0)
	add := func(to uint32) {
		i, _ := slices.BinarySearchFunc(p.Lines, from+1, func(r pclntab.Run, end uint32) int { return cmp.Compare(r.End, end) })
		for ; from < to && i < len(p.Lines); i++ {
			lines, from = append(lines, p.Lines[i].Value), p.Lines[i].End
		}
	}
	for _, r := range p.Tree.Runs {
		if int(r.Value) == c.node {
			add(r.End)
		}
		from = r.End
	}
	if c.node == 0 {
		add(uint32(c.host.End - c.host.Entry))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// choose returns the copies that are worth decoding, best first. Physical bodies come before
// inlined copies, which go by the most lines and then by the smallest host. An inlined copy
// is left out if it shows no line, call or instance that those before it lack.
func (b *Binary) choose(f *function) []copyOf {
	if len(f.copies) == 1 {
		return f.copies
	}
	type candidate struct {
		copyOf
		lines []int32
	}
	all := make([]candidate, len(f.copies))
	for i, c := range f.copies {
		all[i] = candidate{c, b.linesOf(c)}
	}
	slices.SortStableFunc(all, func(x, y candidate) int {
		if x.node == 0 && y.node == 0 {
			return cmp.Or(cmp.Compare(len(x.host.Name), len(y.host.Name)), cmp.Compare(x.host.Name, y.host.Name))
		}
		return cmp.Or(cmp.Compare(min(x.node, 1), min(y.node, 1)), cmp.Compare(len(y.lines), len(x.lines)),
			cmp.Compare(x.host.End-x.host.Entry, y.host.End-y.host.Entry))
	})
	var chosen []copyOf
	type fact struct { // a line, a call inlined on a line, or an instance
		line int32
		name string
	}
	facts := map[fact]bool{}
	for _, c := range all {
		known, p := len(facts), b.positions(c.host)
		for _, line := range c.lines {
			facts[fact{line: line}] = true
		}
		for _, n := range p.Tree.Nodes[c.node+1:] {
			if n.Parent == c.node {
				facts[fact{p.Lines.At(n.Call), n.Name}] = true
			}
		}
		if f.Generic {
			facts[fact{name: p.Tree.Nodes[c.node].Name}] = true
		}
		if c.node == 0 || chosen == nil || len(facts) > known {
			chosen = append(chosen, c.copyOf)
		}
	}
	return chosen
}

// within returns a test for the instructions of a node and of the calls inlined in it.
func (c *code) within(node int) func(*inst) bool {
	inside := make([]bool, len(c.Tree.Nodes))
	inside[node] = true
	for i := node + 1; i < len(inside); i++ {
		inside[i] = inside[c.Tree.Nodes[i].Parent]
	}
	return func(in *inst) bool { return inside[in.node] }
}

// A modeller merges the copies of one function.
type modeller struct {
	*Binary
	fn    *function
	lines map[int]*lineBuilder
	sites map[siteKey]*ssacfg.Site
	seen  map[*ssacfg.Site][]instantiation
}

// A lineBuilder is a line under construction.
type lineBuilder struct {
	ssacfg.Line
	copy      int           // the one that its hashes come from
	parts     []ssacfg.Hash // a set, since the compiler repeats code at will
	run, most int           // operations in a row in the current block, and in Block
	current   *ssacfg.Block
}

// A siteKey identifies a call across copies.
type siteKey struct {
	offset   int
	kind     ssacfg.SiteKind
	callee   string
	deferred bool
	shape    int // counts the callee's instances on the line
}

func (b *Binary) model(f *function) {
	m := &modeller{b, f, map[int]*lineBuilder{}, map[siteKey]*ssacfg.Site{}, map[*ssacfg.Site][]instantiation{}}
	for n, at := range b.choose(f) {
		c := b.code(at.host)
		blocks := make([]*ssacfg.Block, len(c.blocks))
		if n == 0 {
			blocks = c.graph(c.within(at.node))
			f.Blocks = present(blocks)
		}
		m.addLines(n, c, at.node, blocks)
		m.addCalls(n, c, at.node, blocks)
	}
	m.finish()
}

func (m *modeller) line(copy, offset int) *lineBuilder {
	d := m.lines[offset]
	if d == nil {
		d = &lineBuilder{Line: ssacfg.Line{Offset: offset}, copy: copy}
		m.lines[offset] = d
	}
	return d
}

func (d *lineBuilder) add(part ssacfg.Hash) {
	if !slices.Contains(d.parts, part) {
		d.parts = append(d.parts, part)
	}
}

func (d *lineBuilder) word(h ssacfg.Hash) { d.Words |= 1 << (h % 32) }

// addLines adds the instructions of a copy to the lines that no earlier copy has. The copy
// is the given node of c, and has the number copy in the order of choose.
func (m *modeller) addLines(copy int, c *code, node int, blocks []*ssacfg.Block) {
	start := c.Tree.Nodes[node].Start
	var d *lineBuilder
	for i := range c.insts {
		in := &c.insts[i]
		// Line 1 of "<autogenerated>" is where the compiler puts code without a place.
		placeless := in.line <= 1 && int(in.line) < start
		if int(in.node) != node || placeless {
			continue
		}
		if offset := int(in.line) - start; d == nil || d.Offset != offset {
			d = m.line(copy, offset)
		}
		if d.copy != copy {
			continue
		}
		b := blocks[c.home[i]]
		if d.Block == nil {
			d.Block = b
		}
		if in.op == 0 || in.guard {
			continue
		}
		if b != d.current {
			d.current, d.run = b, 0
		}
		d.run++
		if d.run > d.most {
			d.most, d.Block = d.run, b
		}
		if in.flow == flowCall { // addCalls hashes it, so that the line has one hash whether or not the call is inlined.
			continue
		}
		d.add(in.op + in.constant)
		d.word(in.op)
		if in.constant != 0 {
			d.word(in.constant)
		}
		if in.field != 0 {
			d.word(opLoad.Mix(uint32(in.field)))
		}
	}
}

// addCalls adds the sites of a copy. Its arguments are those of addLines.
func (m *modeller) addCalls(copy int, c *code, node int, blocks []*ssacfg.Block) {
	caller := c.Tree.Nodes[node]
	var params []string
	if m.fn.Generic {
		params = linkname.Parse(caller.Name).TypeArgs()
	}
	instances := map[siteKey][]string{}
	for _, call := range m.withLater(caller.Name, m.callsIn(c, node, 0)) {
		key := siteKey{offset: call.line - caller.Start, kind: call.kind, callee: call.name, deferred: call.deferred}
		callee := m.index().byName[call.name]
		if callee != nil {
			key.callee = callee.Name
		}
		if key.kind == ssacfg.Static && compiler.LikelyInserted(m.fn.Name, key.callee) {
			key.kind = ssacfg.Inserted
		}
		if slices.Contains(instances[key], call.name) {
			continue
		}
		instances[key] = append(instances[key], call.name)
		generic := callee != nil && callee.Generic && key.kind == ssacfg.Static
		if generic {
			key.shape = len(instances[key]) - 1
		}

		d, block := m.line(copy, key.offset), blocks[c.home[call.inst]]
		site := m.site(d, key, block)
		if generic {
			m.seen[site] = append(m.seen[site], instantiation{params, linkname.Parse(call.name).TypeArgs()})
		}
		// If the callee is another function's closure, the source calls a func value here. Inlining has made the call direct.
		handed := callee != nil && (node > 0 || m.fn.Parent != nil) && isClosure(callee.Name) && outermost(callee.Name) != outermost(m.fn.Name)
		if handed {
			m.site(d, siteKey{offset: key.offset, kind: ssacfg.Dynamic, deferred: key.deferred}, block)
		}
		if d.copy == copy && !c.insts[call.inst].guard && key.callee != "" && call.kind != ssacfg.Inserted {
			d.describe(key.callee)
		}
	}
}

// describe adds a callee to the hashes of a line.
func (d *lineBuilder) describe(callee string) {
	h := calleeHash(callee)
	d.add(h)
	d.word(opCall)
	if h != opCall {
		for word := range linkname.Words(linkname.Bare(callee)) {
			d.word(class(strings.ToLower(word)))
		}
	}
}

func (m *modeller) site(d *lineBuilder, key siteKey, block *ssacfg.Block) *ssacfg.Site {
	site := m.sites[key]
	if site == nil {
		site = &ssacfg.Site{Offset: key.offset, Kind: key.kind, Callee: key.callee, Deferred: key.deferred, Block: block}
		m.sites[key], d.Sites = site, append(d.Sites, site)
	}
	return site
}

func (m *modeller) finish() {
	f := m.fn.Func
	if len(f.Blocks) == 0 {
		f.Blocks = []*ssacfg.Block{{}}
	}
	for _, offset := range slices.Sorted(maps.Keys(m.lines)) {
		d := m.lines[offset]
		slices.Sort(d.parts)
		for _, part := range d.parts {
			d.Text = d.Text.Mix(uint32(part))
		}
		// Two kinds of line come and go with edits elsewhere, and are left out of the function's hash:
		// those with only register spills, whose Text is 0, and those that only a later copy has.
		if d.Text != 0 && d.copy == 0 {
			f.Text = f.Text.Mix(uint32(offset)).Mix(uint32(d.Text))
		}
		line := d.Line
		f.Lines, f.Span = append(f.Lines, &line), max(f.Span, offset)
	}
	for _, l := range f.Lines {
		if l.Block == nil {
			l.Block = f.BlockAt(l.Offset)
		}
		for _, s := range l.Sites {
			s.Block, s.TypeArgs = cmp.Or(s.Block, l.Block), typeArgs(m.seen[s])
		}
	}
	f.Seal()
}
