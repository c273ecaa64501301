package pclntab

import (
	"encoding/binary"
	"slices"
	"testing"
)

const text = 0x1000

// encode writes runs as the linker does.
func encode(b []byte, quantum uint32, runs Runs) []byte {
	last := Run{Value: -1}
	for _, r := range runs {
		b = binary.AppendVarint(b, int64(r.Value-last.Value))
		b = binary.AppendUvarint(b, uint64((r.End-last.End)/quantum))
		last = r
	}
	return append(b, 0)
}

func words(b []byte, values ...uint32) []byte {
	for _, v := range values {
		b = le.AppendUint32(b, v)
	}
	return b
}

// synthetic returns a table of two functions. In p.f, the wrapper p.w is
// inlined, and in that p.g. The second is p.w on its own.
func synthetic(quantum, wrapperID uint32) (tab, gofunc []byte) {
	const names, f, g, w = "\x00p.f\x00p.g\x00p.w\x00", 1, 5, 9
	pcs := []byte{0}
	add := func(runs ...Run) uint32 {
		at := len(pcs)
		pcs = encode(pcs, quantum, runs)
		return uint32(at)
	}
	files := add(Run{12, 0}, Run{16, 1}, Run{20, 0})
	lines := add(Run{4, 10}, Run{8, 12}, Run{12, 1}, Run{16, 301}, Run{20, 13})
	inlines := add(Run{8, -1}, Run{12, 0}, Run{16, 1}, Run{20, -1})
	const none = 1<<32 - 1
	funcs := words(nil, 0, 20, 32, 20+funcSize+28, 64)
	funcs = words(funcs, 0, f, 0, 0, 0, files, lines, 3, 0, 10, 4<<24, 0, 0, inlines, none, none, none, 0)
	funcs = words(funcs, 32, w, 0, 0, 0, 0, 0, 0, 0, 1, wrapperID|flagAssembly<<8)

	tab = append([]byte(Magic), byte(quantum), 8)
	tab = words(tab, 2, 0, 2, 0, 0, 0)
	parts := [][]byte{[]byte(names), words(nil, 0, 5), []byte("f.go\x00g.go\x00"), pcs, funcs}
	at := headerSize
	for _, part := range parts {
		tab, at = words(tab, uint32(at), 0), at+len(part)
	}
	return append(tab, slices.Concat(parts...)...), words(nil, wrapperID, w, 4, 1, 0, g, 8, 300)
}

func TestFrames(t *testing.T) {
	for _, quantum := range []uint32{1, 4} {
		for _, wrapperID := range []uint32{21, 22, 23} { // it grows with the releases
			tab, gofunc := synthetic(quantum, wrapperID)
			table, err := New(tab, text, gofunc)
			if err != nil {
				t.Fatal(err)
			}
			want := []Frame{
				{Source{"p.g", 300, false}, text + 15, "g.go", 301},
				{Source{"p.w", 1, true}, text + 8, "f.go", 1},
				{Source{"p.f", 10, false}, text + 4, "f.go", 12},
			}
			p := table.Find(text + 15).Positions()
			if got := p.Frames(text + 15); !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
			if got := p.Frames(text + 20); got != nil {
				t.Errorf("padding has the frames %v", got)
			}
			if w := table.Find(text + 32); w.Name != "p.w" || !w.Wrapper || !w.Assembly || table.Find(text-1) != nil || table.Find(text+64) != nil {
				t.Errorf("got %+v", table.Funcs)
			}
		}
	}
}

func TestTruncated(t *testing.T) {
	tab, gofunc := synthetic(1, 23)
	for n := range tab {
		if _, err := New(tab[:n], text, gofunc); err == nil {
			t.Errorf("the first %d of %d bytes are accepted", n, len(tab))
		}
	}
}

func FuzzNew(f *testing.F) {
	for _, quantum := range []uint32{1, 4} {
		tab, gofunc := synthetic(quantum, 23)
		f.Add(tab, gofunc)
	}
	f.Fuzz(func(t *testing.T, tab, gofunc []byte) {
		table, err := New(tab, text, gofunc)
		if err != nil {
			return
		}
		for i := range table.Funcs {
			fn := &table.Funcs[i]
			if fn.Entry < fn.End && table.Find(fn.End-1) != fn {
				t.Errorf("function %d is not found at its address", i)
			}
			p := fn.Positions()
			for j, n := range p.Tree.Nodes {
				if n.Parent >= j {
					t.Fatalf("node %d has the parent %d", j, n.Parent)
				}
			}
			for _, r := range slices.Concat(p.Lines, p.Tree.Runs) {
				pc := fn.Entry + uint64(r.End) - 1
				if frames := p.Frames(pc); pc >= fn.End || frames != nil && frames[len(frames)-1].Source != fn.Source {
					t.Fatalf("%#x in %+v has the frames %v", pc, fn, frames)
				}
			}
		}
	})
}
