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
	briefBlocks    = 12 // blocks; of a function with more, only those with samples
)

// Explain prints what becomes of the hot calls of a result's functions, and how those were matched. It only lists them if they are many.
func (p Printer) Explain(r Result) {
	functions, st := r.withHosts(), p.style()
	if len(functions) > briefExplained && !p.Verbose {
		p.list(functions)
		return
	}
	for i, f := range functions {
		if i > 0 {
			p.line()
		}
		p.line(span{bold, f.Name})
		p.sections(r.decisionsOn(f.TodayName(), st), decisions(r.Plan, f.TodayName(), st))
		if f.Samples == 0 {
			continue
		}
		if f.Match != nil {
			p.field("match", span{plain, f.Match.Name})
		}
		p.field("quality", qualitySpan(f.Quality), plain.of(": %s", verdict(f)))
		p.sections(evidenceSections(f)...)
		p.sections(placeSection("was at", f.Old), placeSection("is at", f.New), section{label: "samples", text: fmt.Sprintf("%d have it on the stack", f.Samples)})
		p.sections(callSection(f, st), blockSection(f, p.Verbose), machineSection("old asm", f.Old, p.Verbose, st), machineSection("new asm", f.New, p.Verbose, st))
	}
}

// withHosts returns the sampled functions, and then the others into which the plan inlines a call.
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
	s := section{headings: []string{"samples:", "quality", "function"}}
	bySamples := slices.SortedStableFunc(slices.Values(functions), func(a, b bridge.Function) int { return cmp.Compare(b.Samples, a.Samples) })
	for _, f := range first(bySamples, briefListed) {
		name := short(f.Name)
		if renamed(f) {
			from, to := shortPair(f.Name, f.Match.Name)
			name = from + " => " + to
		}
		s.add(plain.of("%d", f.Samples), qualitySpan(f.Quality), span{plain, name})
	}
	if more := len(functions) - briefListed; more > 0 {
		s.footer = fmt.Sprintf("and %d more", more)
	}
	p.sections(s)
}

func renamed(f bridge.Function) bool { return f.Match != nil && f.Match.Name != f.Name }

// evidenceSections says how the match of a function was found, and which other candidates there were.
func evidenceSections(f bridge.Function) []section {
	var list []section
	add := func(label, text string) { list = append(list, section{label: label, text: text}) }
	if f.Match != nil {
		add("evidence", evidence(f.Match))
	}
	if f.RunnerUp != nil {
		add("runner-up", f.RunnerUp.Name+", "+evidence(f.RunnerUp))
	} else if f.Quality != match.Unchecked && f.Samples > 0 {
		add("runner-up", "none")
	}
	if f.TiedWith != nil {
		add("tied with", f.TiedWith.Name+", "+evidence(f.TiedWith))
	}
	if f.Rule != "" {
		label := "refused"
		if f.Rule.Accepts() {
			label = "accepted"
		}
		add(label, fmt.Sprintf("%s (rule %s)", f.Rule.Meaning(), f.Rule))
	}
	if f.Source != "" {
		add("old code", sourceWords(f.Source, "", plainStyle))
	}
	return list
}

func placeSection(label string, code *bridge.Code) section {
	if code == nil || code.File == "" {
		return section{}
	}
	return section{label: label, text: fmt.Sprintf("%s:%d", code.File, code.Start)}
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

func callSection(f bridge.Function, st style) section {
	s := section{label: "calls", headings: []string{"samples:", "weight:", "quality", "line:", "callee => today"}}
	for _, c := range f.Calls {
		s.add(plain.of("%d", c.Samples), plain.of("%d", c.Weight), qualitySpan(c.Quality), plain.of("%+d", c.Offset),
			plain.of("%s => %s", st.name(c.Callee), destination(f, c, st.name)))
	}
	return s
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

// blockSection lists the old blocks beside their counterparts, and then today's other blocks.
func blockSection(f bridge.Function, verbose bool) section {
	olds, news := cmp.Or(f.Old, new(bridge.Code)).Blocks, cmp.Or(f.New, new(bridge.Code)).Blocks
	s, hidden := section{label: "blocks", headings: []string{"old", "lines", "samples:", "new", "lines", "samples:"}}, 0
	add := func(from, to bridge.Block) {
		if verbose || max(len(olds), len(news)) <= briefBlocks || from.Samples+to.Samples > 0 {
			s.add(append(blockCells(from), blockCells(to)...)...)
		} else {
			hidden++
		}
	}
	byLabel, paired := map[string]bridge.Block{}, map[string]bool{}
	for _, b := range news {
		byLabel[b.Label] = b
	}
	for _, b := range olds {
		add(b, byLabel[b.Match])
		paired[b.Match] = true
	}
	for _, b := range news {
		if !paired[b.Label] {
			add(bridge.Block{}, b)
		}
	}
	s.footer = unsampledWords(hidden)
	return s
}

func unsampledWords(blocks int) string {
	if blocks == 0 {
		return ""
	}
	return "and " + plural(blocks, "block") + " without samples (-v lists them)"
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

// machineSection lists machine code by block. A source line stands beside the first of its instructions.
func machineSection(label string, code *bridge.Code, verbose bool, st style) section {
	if code == nil {
		return section{}
	}
	blocks := code.Machine
	if !verbose && len(blocks) > briefBlocks {
		blocks = sampledMachine(code)
	}
	s := section{label: label, headings: []string{"samples:", "address", "instruction", "line:", "source"}, footer: unsampledWords(len(code.Machine) - len(blocks))}
	for _, b := range blocks {
		s.add(span{}, span{cyan, b.Label}, span{dim, successors(b.Succs)})
		for i, inst := range b.Instructions {
			row := []span{{}, dim.of("%#x", inst.Address), {plain, st.instruction(inst.Text)}}
			if inst.Samples > 0 {
				row[0] = yellow.of("%d", inst.Samples)
			}
			if i == 0 || inst.Offset != b.Instructions[i-1].Offset {
				row = append(row, plain.of("%+d", inst.Offset), span{plain, strings.TrimSpace(sourceLine(code, inst.Offset))})
			}
			s.add(row...)
		}
	}
	return s
}

// instruction shortens the symbol that an instruction such as "CALL x/y.f(SB)" names.
func (st style) instruction(text string) string {
	op, operands, _ := strings.Cut(text, " ")
	if symbol, ok := strings.CutSuffix(operands, "(SB)"); ok && (op == "CALL" || op == "JMP") {
		return op + " " + st.name(symbol) + "(SB)"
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
