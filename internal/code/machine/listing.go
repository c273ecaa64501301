package machine

import (
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Position is where an instruction starts.
type Position struct {
	Addr uint64 // as in [Inst]
}

// A Listing is the disassembly of a function.
type Listing struct {
	Blocks []ListedBlock
}

// A ListedBlock is a block with its instructions, by address. They include the
// slow paths of its stack check, write barriers and run-time checks, which lie
// elsewhere in the function.
type ListedBlock struct {
	Label string
	Succs []string
	Insts []Inst
}

// An Inst is an instruction in a listing.
type Inst struct {
	Addr   uint64 // the link address
	Text   string // in the Go assembler's syntax; "?" if it does not decode
	Offset int    // of the line of the listed function that it runs for
}

// Locate returns the instruction that holds an address of a profile. The
// mapping may be nil. It reports false for an address outside Go code.
func (b *Binary) Locate(m *profile.Mapping, addr uint64) (Position, bool) {
	f := b.table.Find(b.linkAddress(m, addr))
	if f == nil || IsLibrary(m) {
		return Position{}, false
	}
	c := b.code(f)
	i := c.find(b.linkAddress(m, addr))
	if i < 0 {
		return Position{}, false
	}
	return Position{c.addr(i)}, true
}

// Disassemble lists the copy of a function that Model takes the blocks from, given its link name without type
// arguments. For a function that is only inlined, it lists that part of one host, with the labels of the host's blocks.
func (b *Binary) Disassemble(key string) (Listing, bool) {
	f := b.index().byKey[key]
	if f == nil {
		return Listing{}, false
	}
	at := b.choose(f)[0]
	c := b.code(at.host)
	// Seal labels the blocks. It drops the empty ones, and points their lines to those that
	// replace them. One dummy line for each block thus shows what has become of it.
	host := &ssacfg.Func{Blocks: c.graph(c.within(0))}
	for _, block := range host.Blocks {
		host.Lines = append(host.Lines, &ssacfg.Line{Block: block})
	}
	host.Seal()

	within := c.within(at.node)
	insts := map[*ssacfg.Block][]Inst{}
	for i, in := range c.insts {
		if within(&in) {
			block, addr := host.Lines[c.home[i]].Block, c.addr(i)
			text := b.arch.syntax(b.image.at(addr)[:in.size], addr, b.symbol)
			insts[block] = append(insts[block], Inst{addr, text, c.offsetIn(in, at.node)})
		}
	}
	var listing Listing
	for _, block := range host.Blocks {
		if insts[block] == nil {
			continue
		}
		listed := ListedBlock{Label: block.Label, Insts: insts[block]}
		for _, s := range block.Succs {
			if insts[s] != nil && !slices.Contains(listed.Succs, s.Label) {
				listed.Succs = append(listed.Succs, s.Label)
			}
		}
		listing.Blocks = append(listing.Blocks, listed)
	}
	return listing, true
}

func (b *Binary) symbol(addr uint64) (string, uint64) {
	if f := b.table.Find(addr); f != nil {
		return f.Name, f.Entry
	}
	return "", 0
}

// offsetIn returns the offset of the line that an instruction runs for, in a node that it lies within.
func (c *code) offsetIn(in inst, node int) int {
	line := in.line
	for n := int(in.node); n != node; n = c.Tree.Nodes[n].Parent {
		line = c.Lines.At(c.Tree.Nodes[n].Call)
	}
	return int(line) - c.Tree.Nodes[node].Start
}
