package pclntab

// Byte offsets in the runtime's inlinedCall.
const (
	callID        = 0
	callName      = 4
	callParentPC  = 8
	callStartLine = 12
	callSize      = 16
)

// A Node is a function within an inline tree.
type Node struct {
	Source
	Parent int    // index of the caller, which is lower; -1 for the root
	Call   uint32 // offset of an instruction of the caller that has the position of the call
}

// A Tree says which function each instruction of a [Func] comes from.
type Tree struct {
	Nodes []Node // the Func itself, then the calls inlined in it
	Runs  Runs   // indexes in Nodes; code past the last run is the root's
}

// At returns the index of the innermost node at an offset from the entry.
func (t Tree) At(offset uint32) int { return int(max(0, t.Runs.At(offset))) }

// Tree returns the inline tree of f.
func (f *Func) Tree() Tree {
	t := Tree{Runs: f.runs(f.pcInline)}
	calls := from(f.table.data, f.tree)
	// Each inlined call has an instruction of its own. That bounds the nodes that a damaged table can ask for.
	most := min(uint64(len(calls)/callSize), f.End-f.Entry)
	last := int32(0)
	for i := range t.Runs {
		r := &t.Runs[i]
		r.Value++ // The table counts the inlined calls from 0, and has -1 for the root.
		if r.Value < 0 || uint64(r.Value) > most {
			r.Value = 0
		}
		last = max(last, r.Value)
	}
	t.Nodes = make([]Node, last+1)
	t.Nodes[0] = Node{Source: f.Source, Parent: -1}
	for i := 1; i < len(t.Nodes); i++ {
		rec, n := calls[(i-1)*callSize:], &t.Nodes[i]
		n.Name = stringAt(f.table.names, le.Uint32(rec[callName:]))
		n.Start = int(int32(le.Uint32(rec[callStartLine:])))
		n.Wrapper = f.table.isWrapper(rec[callID])
		n.Call = le.Uint32(rec[callParentPC:])
		if parent := t.At(n.Call); parent < i { // anything else could be a cycle
			n.Parent = parent
		}
	}
	return t
}

// A Frame is a place in one function of an inline stack.
type Frame struct {
	Source
	PC   uint64 // the address asked for, or for an outer frame that of its call
	File string
	Line int
}

// Positions holds the decoded tables of one function.
type Positions struct {
	Func         *Func
	Tree         Tree
	Lines, Files Runs
}

// Positions decodes the tables of f.
func (f *Func) Positions() *Positions { return &Positions{f, f.Tree(), f.Lines(), f.Files()} }

// Frames returns the inline stack at an address, innermost first and wrappers
// included. It returns nil if the address has no line.
func (p *Positions) Frames(pc uint64) []Frame {
	offset := uint32(pc - p.Func.Entry)
	if pc < p.Func.Entry || pc >= p.Func.End || p.Lines.At(offset) < 0 {
		return nil
	}
	var frames []Frame
	for i := p.Tree.At(offset); i >= 0; {
		n := p.Tree.Nodes[i]
		frames = append(frames, Frame{n.Source, p.Func.Entry + uint64(offset), p.Func.FileName(p.Files.At(offset)), int(p.Lines.At(offset))})
		i, offset = n.Parent, n.Call
	}
	return frames
}
