package machine

import (
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Position is an instruction.
type Position struct {
	Func  string // the full link name of the physical function
	Addr  uint64 // the link address at which the instruction starts
	Block string // the label of its block
}

// A Listing is the disassembly of a function.
type Listing struct {
	Func   string // the full link name of the physical function, as in a Position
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
	Addr   uint64
	Text   string // in the Go assembler's syntax; "?" if it does not decode
	File   string // of the innermost inlined function
	Line   int    // in File
	Offset int    // of the line of the listed function that it runs for
}

// A labelled holds the sealed blocks of a physical function.
type labelled struct {
	blocks []*ssacfg.Block
	of     []*ssacfg.Block // for each of code.blocks, the one that stands for it
}

func (b *Binary) labels(f *pclntab.Func) *labelled {
	p := &b.physical[f.Index]
	p.labelsOnce.Do(func() {
		c := b.code(f)
		whole := &ssacfg.Func{Blocks: c.graph(c.within(0))}
		// Seal drops empty blocks, and points their lines to the blocks that replace them.
		// One dummy line for each block thus shows what has become of it.
		for _, block := range whole.Blocks {
			whole.Lines = append(whole.Lines, &ssacfg.Line{Block: block})
		}
		whole.Seal()
		p.labels = &labelled{blocks: whole.Blocks}
		for _, l := range whole.Lines {
			p.labels.of = append(p.labels.of, l.Block)
		}
	})
	return p.labels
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
	return Position{f.Name, c.addr(i), b.labels(f).of[c.home[i]].Label}, true
}

// Disassemble lists the instance with the given link name, or for a key the
// one that Model takes the blocks from. For a function that is only inlined, it
// lists that part of one host, under the host's name and labels.
func (b *Binary) Disassemble(linkNameOrKey string) (Listing, bool) {
	f := b.index().byKey[linkname.Key(linkNameOrKey)]
	if f == nil {
		return Listing{}, false
	}
	named := function{Func: f.Func}
	for _, c := range f.copies {
		if b.node(c).Name == linkNameOrKey {
			named.copies = append(named.copies, c)
		}
	}
	if named.copies != nil {
		f = &named
	}
	at := b.choose(f)[0]
	c, labels := b.code(at.host), b.labels(at.host)
	within := c.within(at.node)
	insts := map[*ssacfg.Block][]Inst{}
	for i := range c.insts {
		if within(&c.insts[i]) {
			block := labels.of[c.home[i]]
			insts[block] = append(insts[block], b.list(c, i, at.node))
		}
	}
	listing := Listing{Func: at.host.Name}
	for _, block := range labels.blocks {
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

// list describes instruction i, which lies within the given node.
func (b *Binary) list(c *code, i, node int) Inst {
	in, addr := c.insts[i], c.addr(i)
	return Inst{
		Addr: addr, Text: b.arch.syntax(b.image.at(addr)[:in.size], addr, b.symbol),
		File: c.Func.FileName(c.Files.At(in.offset)), Line: int(in.line), Offset: c.offsetIn(in, node),
	}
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
