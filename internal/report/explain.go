package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
)

// What Explain shows without -v, so that one answer fills a screen or two.
const (
	briefExplained = 3  // functions in full; more are only listed
	briefListed    = 30 // functions in that list
	briefBlocks    = 12 // beyond it, only the blocks with samples
)

// Explain prints what becomes of the hot calls of a result's functions, and how those were matched. It only lists them if they are many.
func (p Printer) Explain(r Result) {
	functions := r.withHosts()
	if len(functions) > briefExplained && !p.Verbose {
		p.list(functions)
		return
	}
	for i, f := range functions {
		if i > 0 {
			p.line()
		}
		p.line(span{bold, f.Name})
		p.section(r.decisionsOn(f.TodayName(), p.style()))
		p.section(decisions(r.Plan, f.TodayName(), p.style()))
		if f.Samples == 0 {
			continue
		}
		p.match(f)
		p.calls(f)
		p.blocks(f)
		p.disassembly("old", f.Old)
		p.disassembly("new", f.New)
	}
}

// withHosts returns the sampled functions, and then those that have planned calls but no samples.
func (r Result) withHosts() []bridge.Function {
	functions, listed := slices.Clone(r.Functions), map[string]bool{}
	for _, f := range functions {
		listed[f.TodayName()] = true
	}
	for _, c := range r.Plan {
		if !listed[c.Host()] && !slices.ContainsFunc(r.Functions, func(f bridge.Function) bool { return c.Calls(f.TodayName()) }) {
			listed[c.Host()] = true
			functions = append(functions, bridge.Function{Name: c.Host(), Quality: match.Guessed})
		}
	}
	return functions
}

func (p Printer) list(functions []bridge.Function) {
	p.line(bold.of("%d sampled functions fit that name; give more of it, or add -v to explain them all", len(functions)))
	rows := [][]span{{dim.of("samples"), dim.of("quality"), dim.of("function")}}
	bySamples := slices.SortedStableFunc(slices.Values(functions), func(a, b bridge.Function) int { return cmp.Compare(b.Samples, a.Samples) })
	for _, f := range first(bySamples, briefListed) {
		name := short(f.Name)
		if renamed(f) {
			from, to := shortPair(f.Name, f.Match.Name)
			name = from + " => " + to
		}
		rows = append(rows, []span{plain.of("%d", f.Samples), qualitySpan(f.Quality), {plain, name}})
	}
	p.table("", "rll", rows)
	if more := len(functions) - briefListed; more > 0 {
		p.field("", dim.of("and %d more", more))
	}
}

func renamed(f bridge.Function) bool { return f.Match != nil && f.Match.Name != f.Name }

func (p Printer) match(f bridge.Function) {
	if f.Match != nil {
		p.note("match", f.Match.Name)
	}
	p.field("quality", qualitySpan(f.Quality), plain.of(": %s", verdict(f)))
	if f.Match != nil {
		p.note("evidence", evidence(f.Match))
	}
	if f.RunnerUp != nil {
		p.note("runner-up", f.RunnerUp.Name+", "+evidence(f.RunnerUp))
	} else if f.Quality != match.Unchecked {
		p.note("runner-up", "none")
	}
	if f.TiedWith != nil {
		p.note("tied with", f.TiedWith.Name+", "+evidence(f.TiedWith))
	}
	p.note(ruling(f))
	p.note("old code", sourceWords(f.Source, "", plainStyle))
	if f.Old != nil && f.Old.File != "" {
		p.note("was at", fmt.Sprintf("%s:%d", f.Old.File, f.Old.Start))
	}
	if f.New != nil && f.New.File != "" {
		p.note("is at", fmt.Sprintf("%s:%d", f.New.File, f.New.Start))
	}
	p.note("samples", fmt.Sprintf("%d have it on the stack", f.Samples))
}

// verdict says why a function has its quality.
func verdict(f bridge.Function) string {
	switch {
	case f.Quality == match.Unchecked:
		return qualityMeanings[match.Unchecked]
	case f.Samples == 0 && f.Match == nil:
		return "it has no samples; its calls are inferred to be hot"
	case f.MovedInto != "":
		return "it is gone, and its body is now part of " + short(f.MovedInto)
	case f.Match == nil:
		return "none of today's functions is clearly this one; -rename can force a match"
	}
	return fmt.Sprintf("%s (%s)", reasonMeanings[f.Reason], f.Reason)
}

// ruling says which rule decided on a function's best candidate. The text is empty if none did.
func ruling(f bridge.Function) (label, text string) {
	if f.Rule == "" {
		return "", ""
	}
	label = "refused"
	if f.Rule.Accepts() {
		label = "accepted"
	}
	return label, fmt.Sprintf("%s (rule %s)", f.Rule.Meaning(), f.Rule)
}

func evidence(c *bridge.Candidate) string {
	var parts []string
	for _, e := range []struct {
		name  string
		value float64
	}{{"score", c.Score}, {"body", c.Body}, {"name", c.Near}, {"call graph", c.Graph}} {
		if e.value >= 0 {
			parts = append(parts, fmt.Sprintf("%s %.2f", e.name, e.value))
		}
	}
	return strings.Join(parts, ", ")
}

func (p Printer) calls(f bridge.Function) {
	if len(f.Calls) == 0 {
		return
	}
	rows := [][]span{{dim.of("samples"), dim.of("weight"), dim.of("quality"), dim.of("line"), dim.of("callee => today")}}
	for _, c := range f.Calls {
		rows = append(rows, []span{
			plain.of("%d", c.Samples), plain.of("%d", c.Weight), qualitySpan(c.Quality), plain.of("%+d", c.Offset),
			plain.of("%s => %s", p.name(c.Callee), destination(f, c, p.name)),
		})
	}
	p.table("calls", "rrlrl", rows)
}

// destination says where a call went. Lines are offsets from the caller's start.
func destination(f bridge.Function, c bridge.Call, name func(string) string) string {
	switch {
	case c.Quality == match.Unchecked:
		return "passed through"
	case len(c.Path) == 0 && c.Inlined:
		return "inlined by hand"
	case len(c.Path) == 0:
		return "parked"
	case len(c.Path) == 1 && c.Quality == match.Precise && c.Path[0].Offset == c.Offset && c.Path[0].Callee == c.Callee:
		return "unchanged"
	}
	var steps []string
	for _, s := range c.Path {
		steps = append(steps, fmt.Sprintf("%+d %s", s.Offset, name(s.Callee)))
	}
	words := strings.Join(steps, ", then ")
	if caller := c.Path[0].Caller; f.Match == nil || linkname.Key(caller) != f.Match.Name {
		words = "in " + name(caller) + ": " + words
	}
	return words
}

// blocks prints the old blocks beside their counterparts, then today's other blocks.
func (p Printer) blocks(f bridge.Function) {
	var olds, news []bridge.Block
	if f.Old != nil {
		olds = f.Old.Blocks
	}
	if f.New != nil {
		news = f.New.Blocks
	}
	if len(olds)+len(news) == 0 {
		return
	}
	all, hidden := p.Verbose || max(len(olds), len(news)) <= briefBlocks, 0
	rows := [][]span{{dim.of("old"), dim.of("lines"), dim.of("samples"), dim.of("new"), dim.of("lines"), dim.of("samples")}}
	add := func(from, to bridge.Block) {
		if all || from.Samples+to.Samples > 0 {
			rows = append(rows, append(blockCells(from), blockCells(to)...))
		} else {
			hidden++
		}
	}
	unpaired := map[string]bool{}
	byLabel := map[string]bridge.Block{}
	for _, b := range news {
		byLabel[b.Label], unpaired[b.Label] = b, true
	}
	for _, b := range olds {
		add(b, byLabel[b.Match])
		delete(unpaired, b.Match)
	}
	for _, b := range news {
		if unpaired[b.Label] {
			add(bridge.Block{}, b)
		}
	}
	p.table("blocks", "llrllr", rows)
	p.unsampled(hidden)
}

func (p Printer) unsampled(blocks int) {
	if blocks > 0 {
		p.field("", dim.of("and %s without samples (-v lists them)", plural(blocks, "block")))
	}
}

func blockCells(b bridge.Block) []span {
	if b.Label == "" {
		return []span{dim.of("-"), {}, {}}
	}
	return []span{{plain, b.Label}, {plain, lineRange(b.Offsets)}, plain.of("%d", b.Samples)}
}

func lineRange(offsets []int) string {
	if len(offsets) == 0 {
		return ""
	}
	low, high := slices.Min(offsets), slices.Max(offsets)
	if low == high {
		return fmt.Sprintf("%+d", low)
	}
	return fmt.Sprintf("%+d..%+d", low, high)
}

// disassembly prints machine code by block, with each source line beside the
// first instruction of its run.
func (p Printer) disassembly(side string, code *bridge.Code) {
	if code == nil || len(code.Machine) == 0 {
		return
	}
	blocks := code.Machine
	if !p.Verbose && len(blocks) > briefBlocks {
		blocks = sampledMachine(code)
	}
	rows := [][]span{{dim.of("samples"), dim.of("address"), dim.of("instruction"), dim.of("line"), dim.of("source")}}
	for _, b := range blocks {
		rows = append(rows, []span{{}, {cyan, b.Label}, {dim, successors(b.Succs)}})
		for i, inst := range b.Instructions {
			row := []span{{}, dim.of("%#x", inst.Address), {plain, p.instruction(inst.Text)}}
			if inst.Samples > 0 {
				row[0] = yellow.of("%d", inst.Samples)
			}
			if i == 0 || inst.Offset != b.Instructions[i-1].Offset {
				row = append(row, plain.of("%+d", inst.Offset), span{plain, strings.TrimSpace(sourceLine(code, inst.Offset))})
			}
			rows = append(rows, row)
		}
	}
	p.table(side+" asm", "rllrl", rows)
	p.unsampled(len(code.Machine) - len(blocks))
}

// instruction shortens the symbol that an instruction such as "CALL x/y.f(SB)" names.
func (p Printer) instruction(text string) string {
	op, operands, _ := strings.Cut(text, " ")
	if symbol, ok := strings.CutSuffix(operands, "(SB)"); ok && (op == "CALL" || op == "JMP") {
		return op + " " + p.name(symbol) + "(SB)"
	}
	return text
}

// briefSuccessors keeps a jump table from widening a listing.
const briefSuccessors = 3

func successors(labels []string) string {
	if len(labels) == 0 {
		return ""
	}
	words := "to " + strings.Join(first(labels, briefSuccessors), ", ")
	if more := len(labels) - briefSuccessors; more > 0 {
		words += fmt.Sprintf(" and %d more", more)
	}
	return words
}

// sampledMachine returns the machine blocks with samples. Today's executable
// has none, so there it returns those with code of a sampled line.
func sampledMachine(code *bridge.Code) []bridge.MachineBlock {
	with := func(wanted func(bridge.Instruction) bool) []bridge.MachineBlock {
		return slices.DeleteFunc(slices.Clone(code.Machine), func(b bridge.MachineBlock) bool { return !slices.ContainsFunc(b.Instructions, wanted) })
	}
	if blocks := with(func(i bridge.Instruction) bool { return i.Samples > 0 }); len(blocks) > 0 {
		return blocks
	}
	samples := lineSamples(code)
	return with(func(i bridge.Instruction) bool { return samples[i.Offset] > 0 })
}

func lineSamples(code *bridge.Code) map[int]int64 {
	samples := make(map[int]int64, len(code.Lines))
	for _, l := range code.Lines {
		samples[l.Offset] = l.Samples
	}
	return samples
}

// sourceLine returns the line at an offset with its tabs expanded, or "".
func sourceLine(code *bridge.Code, offset int) string {
	if offset < 0 || offset >= len(code.Text) {
		return ""
	}
	return strings.ReplaceAll(strings.TrimRight(code.Text[offset], "\r\n"), "\t", "    ")
}
