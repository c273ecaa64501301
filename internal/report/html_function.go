package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/match"
)

// What the page holds of one function. The rest would not be read, and for a
// program the size of the compiler it would multiply the file's size.
const (
	wholeSource  = 60 // lines; of a longer function, only those near samples
	contextLines = 3
	maxBlocks    = 40 // of a larger graph, only the hottest blocks and their neighbours
)

// The types in this file are the data that page.js reads. Their text is printable.

// A functionRow is a row of the table of functions.
type functionRow struct {
	Name    string        `json:"name"`
	Today   string        `json:"today,omitempty"` // if it differs
	Search  string        `json:"search"`          // full names
	Quality match.Quality `json:"quality"`
	Reason  match.Reason  `json:"reason,omitempty"`
	Samples int64         `json:"samples"`
	Weight  int64         `json:"weight"`
	Carried int64         `json:"carried"`
	Lost    int64         `json:"lost"`
}

func newFunctionRow(f bridge.Function) functionRow {
	name, today, search := short(f.Name), "", f.Name
	if renamed(f) {
		name, today = shortPair(f.Name, f.Match.Name)
		search += " " + f.Match.Name
	}
	return functionRow{
		Name: printable(name), Today: printable(today), Search: printable(search), Quality: f.Quality, Reason: f.Reason,
		Samples: f.Samples, Weight: f.Weight.Checked() + f.Weight.Unchecked, Carried: carried(f), Lost: f.Weight.Unmatched,
	}
}

// A functionDetail is what opens from a row.
type functionDetail struct {
	Facts [][2]string `json:"facts"`
	Calls []callRow   `json:"calls,omitempty"`
	Old   *pane       `json:"old,omitempty"`
	New   *pane       `json:"new,omitempty"`
}

type callRow struct {
	Offset  int           `json:"offset"`
	Callee  string        `json:"callee"`
	Samples int64         `json:"samples"`
	Weight  int64         `json:"weight"`
	Quality match.Quality `json:"quality"`
	To      string        `json:"to"`
}

// A pane is one version of a function.
type pane struct {
	Place   string     `json:"place"`
	Source  []codeLine `json:"source,omitempty"`
	Machine []codeLine `json:"machine,omitempty"`
	Blocks  []node     `json:"blocks,omitempty"`
	Hidden  int        `json:"hidden,omitempty"` // blocks left out
}

// A codeLine is a line of source or an instruction. One with no position
// stands between runs of them.
type codeLine struct {
	At      string `json:"a,omitempty"`
	Text    string `json:"t,omitempty"`
	Samples int64  `json:"n,omitempty"`
	Block   string `json:"b,omitempty"`
}

type node struct {
	Label   string `json:"label"`
	Succs   []int  `json:"succs,omitempty"` // indexes among the blocks shown
	Samples int64  `json:"n,omitempty"`
	Match   string `json:"match,omitempty"`
}

func newFunctionDetail(f bridge.Function) functionDetail {
	d := functionDetail{Old: newPane(f.Old), New: newPane(f.New)}
	fact := func(label, text string) { d.Facts = append(d.Facts, [2]string{label, printable(text)}) }
	fact("Recorded as", f.Name)
	if renamed(f) {
		fact("Today", f.Match.Name)
	}
	fact("Quality", f.Quality.String()+": "+verdict(f))
	if f.Match != nil {
		fact("Evidence", evidence(f.Match))
	}
	if f.RunnerUp != nil {
		fact("Runner-up", f.RunnerUp.Name+", "+evidence(f.RunnerUp))
	}
	if f.TiedWith != nil {
		fact("Tied with", f.TiedWith.Name+", "+evidence(f.TiedWith))
	}
	if label, text := ruling(f); text != "" {
		fact(sentence(label), text)
	}
	if f.Source != "" {
		fact("Old code", sourceWords(f.Source, "", unquoted))
	}
	for _, c := range f.Calls {
		d.Calls = append(d.Calls, callRow{c.Offset, printable(short(c.Callee)), c.Samples, c.Weight, c.Quality, printable(destination(f, c, short))})
	}
	return d
}

func newPane(code *bridge.Code) *pane {
	if code == nil {
		return nil
	}
	p := &pane{Place: printable(place(code.File, code.Start)), Source: listSource(code), Blocks: graph(code.Blocks)}
	p.Hidden = len(code.Blocks) - len(p.Blocks)
	for _, b := range first(sampledMachine(code), maxBlocks) {
		p.Machine = append(p.Machine, codeLine{Text: printable(b.Label + " " + successors(b.Succs))})
		for _, inst := range b.Instructions {
			p.Machine = append(p.Machine, codeLine{At: fmt.Sprintf("%+d", inst.Offset), Text: printable(fmt.Sprintf("%x  %s", inst.Address, inst.Text)), Samples: inst.Samples})
		}
	}
	return p
}

// listSource lists a function's lines. Without its text, it lists the sampled ones.
func listSource(code *bridge.Code) (lines []codeLine) {
	samples, blocks := lineSamples(code), map[int]string{}
	for _, b := range code.Blocks {
		for _, offset := range b.Offsets {
			blocks[offset] = b.Label
		}
	}
	shown := maps.Clone(samples)
	for offset := range code.Text {
		near := offset == 0 || len(code.Text) <= wholeSource
		for d := -contextLines; d <= contextLines && !near; d++ {
			near = samples[offset+d] > 0
		}
		if near {
			shown[offset] = samples[offset]
		}
	}
	gap, next := codeLine{Text: "⋮"}, 0
	for _, offset := range slices.Sorted(maps.Keys(shown)) {
		if offset > next && code.Text != nil {
			lines = append(lines, gap)
		}
		lines = append(lines, codeLine{fmt.Sprintf("%+d", offset), printable(sourceLine(code, offset)), samples[offset], printable(blocks[offset])})
		next = offset + 1
	}
	if next < len(code.Text) {
		lines = append(lines, gap)
	}
	return lines
}

// graph returns the blocks to draw, in their order: the entry, the sampled
// ones from the hottest down, and then their neighbours, as far as there is room.
func graph(blocks []bridge.Block) []node {
	index := make(map[string]int, len(blocks))
	var hot []int
	for i, b := range blocks {
		if index[b.Label] = i; i == 0 || b.Samples > 0 {
			hot = append(hot, i)
		}
	}
	if hot == nil {
		return nil
	}
	slices.SortStableFunc(hot[1:], func(a, b int) int { return cmp.Compare(blocks[b].Samples, blocks[a].Samples) })
	neighbours := make([][]int, len(blocks))
	for i, b := range blocks {
		for _, label := range b.Succs {
			j := index[label]
			neighbours[i], neighbours[j] = append(neighbours[i], j), append(neighbours[j], i)
		}
	}
	var kept []int
	keep := func(list ...int) {
		for _, i := range list {
			if len(kept) < maxBlocks && !slices.Contains(kept, i) {
				kept = append(kept, i)
			}
		}
	}
	keep(hot...)
	for _, i := range hot {
		keep(neighbours[i]...)
	}
	if len(blocks) <= maxBlocks {
		keep(slices.Collect(maps.Values(index))...)
	}
	slices.Sort(kept)

	nodes := make([]node, len(kept))
	for k, i := range kept {
		b := blocks[i]
		nodes[k] = node{Label: printable(b.Label), Samples: b.Samples, Match: printable(b.Match)}
		for _, label := range b.Succs {
			if to, ok := slices.BinarySearch(kept, index[label]); ok {
				nodes[k].Succs = append(nodes[k].Succs, to)
			}
		}
	}
	return nodes
}
