package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/bridge"
)

// This file makes the source, disassembly and graph of a function for the page's script. Their text is printable.

// These limit how much of one function the page holds. Without them, the page
// for a program the size of the compiler would be several times as large.
const (
	wholeSource  = 60 // lines; of a longer function, only those near samples
	contextLines = 3
	maxBlocks    = 40 // of a larger graph, only the hottest blocks and their neighbours
)

// A pane is one version of a function.
type pane struct {
	Place   string     `json:"place"`
	Source  []codeLine `json:"source,omitempty"`
	Machine []codeLine `json:"machine,omitempty"`
	Blocks  []node     `json:"blocks,omitempty"`
}

// A codeLine is a line of source or an instruction. One without At
// heads a block of instructions, or marks lines that are left out.
type codeLine struct {
	At      string `json:"a,omitempty"`
	Text    string `json:"t,omitempty"`
	Samples int64  `json:"n,omitempty"`
	Block   string `json:"b,omitempty"`
}

// A node is a block, or stands for all those that are left out.
type node struct {
	Label   string `json:"label"`
	LeftOut int    `json:"leftOut,omitempty"` // how many it stands for
	Succs   []int  `json:"succs,omitempty"`   // indexes among the blocks shown
	Samples int64  `json:"n,omitempty"`
	Match   string `json:"match,omitempty"`
}

func newPane(code *bridge.Code) *pane {
	if code == nil {
		return nil
	}
	p := &pane{Place: printable(place(code.File, code.Start)), Source: listSource(code), Blocks: graph(code.Blocks)}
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

// graph returns the blocks to draw, in their order. If some are left out, a last node
// stands for them, with all their edges, so that no block is cut off from the entry.
func graph(blocks []bridge.Block) []node {
	if len(blocks) == 0 {
		return nil
	}
	index := make(map[string]int, len(blocks))
	for i, b := range blocks {
		index[b.Label] = i
	}
	kept := keptBlocks(blocks, index)
	nodes := make([]node, len(kept))
	for k, i := range kept {
		nodes[k] = node{Label: printable(blocks[i].Label), Match: printable(blocks[i].Match)}
	}
	rest := len(kept)
	if leftOut := len(blocks) - len(kept); leftOut > 0 {
		nodes = append(nodes, node{Label: fmt.Sprintf("%d more", leftOut), LeftOut: leftOut})
	}
	nodeOf := func(block int) int {
		if k, ok := slices.BinarySearch(kept, block); ok {
			return k
		}
		return rest
	}
	for i, b := range blocks {
		from := nodeOf(i)
		nodes[from].Samples += b.Samples
		for _, label := range b.Succs {
			to := nodeOf(index[label])
			withinRest := from == rest && to == rest
			if !withinRest && !slices.Contains(nodes[from].Succs, to) {
				nodes[from].Succs = append(nodes[from].Succs, to)
			}
		}
	}
	return nodes
}

// keptBlocks returns the sorted indexes of the blocks to draw: the entry, the sampled
// ones from the hottest down, and then their neighbours, as far as there is room.
func keptBlocks(blocks []bridge.Block, index map[string]int) []int {
	if len(blocks) <= maxBlocks {
		return slices.Sorted(maps.Values(index))
	}
	var hot []int
	neighbours := make([][]int, len(blocks))
	for i, b := range blocks {
		if i == 0 || b.Samples > 0 {
			hot = append(hot, i)
		}
		for _, label := range b.Succs {
			j := index[label]
			neighbours[i] = append(neighbours[i], j)
			neighbours[j] = append(neighbours[j], i)
		}
	}
	slices.SortStableFunc(hot[1:], func(a, b int) int { return cmp.Compare(blocks[b].Samples, blocks[a].Samples) })
	wanted := slices.Clone(hot)
	for _, i := range hot {
		wanted = append(wanted, neighbours[i]...)
	}
	var kept []int
	for _, i := range wanted {
		if len(kept) < maxBlocks && !slices.Contains(kept, i) {
			kept = append(kept, i)
		}
	}
	slices.Sort(kept)
	return kept
}
