// Package pclntab reads the table by which the Go runtime maps addresses to
// functions and lines. Unlike debug/gosym, it gives start lines and inline
// trees.
//
// It reads the 64-bit little-endian form of the layout that Go has had since
// 1.20. A damaged table yields an error from [New] or wrong answers, never a
// panic. A [Table] is safe for concurrent use.
package pclntab

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"sort"
	"strings"
)

// Magic is how a table starts. Its instruction quantum and pointer size follow.
const Magic = "\xf1\xff\xff\xff\x00\x00"

// Byte offsets in the runtime's pcHeader.
const (
	headerQuantum  = 6
	headerPointer  = 7
	headerNumFuncs = 8
	headerSections = 32 // the offsets of funcnametab, cutab, filetab, pctab and functab
	headerSize     = 72
)

// Byte offsets in the runtime's _func.
const (
	funcName        = 4
	funcPCSP        = 16
	funcPCFile      = 20
	funcPCLine      = 24
	funcNumPCData   = 28
	funcUnit        = 32
	funcStartLine   = 36
	funcID          = 40
	funcFlag        = 41
	funcNumFuncData = 43
	funcSize        = 44 // the offsets of pcdata and then of funcdata follow
)

// Constants of internal/abi.
const (
	flagAssembly       = 4
	pcdataInlineIndex  = 2
	funcdataInlineTree = 3
)

var le = binary.LittleEndian

// A Table lists the functions of an executable.
type Table struct {
	Funcs []Func // by address

	names, files     string
	units, pcs, data []byte
	quantum          uint32
	wrapperID        byte
}

// A Source is a function as it is declared.
type Source struct {
	Name    string // link name, with shapes
	Start   int    // line of the func keyword or TEXT directive
	Wrapper bool   // made by the compiler, and left out of stack traces
}

// A Func is a function that has code of its own.
type Func struct {
	Source
	Index      int    // in Table.Funcs
	Entry, End uint64 // End includes padding
	Assembly   bool

	table                    *Table
	id                       byte
	unit                     uint32
	pcSP                     uint32
	pcFile, pcLine, pcInline uint32
	tree                     uint32
}

// NamesOffset returns where the function names lie within the table that
// starts at tab[0]. It reports false if tab does not start with a header.
func NamesOffset(tab []byte) (uint64, bool) {
	if len(tab) < headerSize || !bytes.HasPrefix(tab, []byte(Magic)) || tab[headerPointer] != 8 || tab[headerQuantum] == 0 {
		return 0, false
	}
	return le.Uint64(tab[headerSections:]), true
}

// New reads the table that starts at tab[0]. The other arguments come from the
// runtime's moduledata: the address text, and the memory from gofunc on. The
// table keeps both slices, which may run past their ends.
func New(tab []byte, text uint64, gofunc []byte) (*Table, error) {
	if _, ok := NamesOffset(tab); !ok {
		return nil, errors.New("the function table has no header")
	}
	var at [5]uint64
	for i := range at {
		at[i] = le.Uint64(tab[headerSections+8*i:])
		outOfOrder := i > 0 && at[i] < at[i-1]
		if at[i] > uint64(len(tab)) || outOfOrder {
			return nil, errors.New("the parts of the function table are out of bounds")
		}
	}
	t := &Table{
		names: string(tab[at[0]:at[1]]), units: tab[at[1]:at[2]], files: string(tab[at[2]:at[3]]),
		pcs: tab[at[3]:at[4]], data: gofunc, quantum: uint32(tab[headerQuantum]),
	}
	funcs := tab[at[4]:]
	n := le.Uint64(tab[headerNumFuncs:])
	if n == 0 || n > uint64(len(funcs))/(8+funcSize) {
		return nil, fmt.Errorf("the function table cannot hold %d functions", n)
	}
	t.Funcs = make([]Func, n)
	for i := range t.Funcs {
		f, row := &t.Funcs[i], funcs[8*i:]
		f.table, f.Index = t, i
		f.Entry, f.End = text+uint64(le.Uint32(row)), text+uint64(le.Uint32(row[8:]))
		if f.Entry < text || f.End < f.Entry || !f.read(from(funcs, le.Uint32(row[4:]))) {
			return nil, fmt.Errorf("entry %d of the function table is out of bounds", i)
		}
		// The number that marks a wrapper varies with the release, but it is
		// always the highest, and every program has a wrapper.
		t.wrapperID = max(t.wrapperID, f.id)
	}
	for i := range t.Funcs {
		t.Funcs[i].Wrapper = t.isWrapper(t.Funcs[i].id)
	}
	return t, nil
}

func (t *Table) isWrapper(id byte) bool { return id != 0 && id == t.wrapperID }

// read fills in f from a _func, and reports whether that is whole.
func (f *Func) read(rec []byte) bool {
	if len(rec) < funcSize {
		return false
	}
	pcdata, funcdata := uint64(le.Uint32(rec[funcNumPCData:])), uint64(rec[funcNumFuncData])
	if funcSize+4*(pcdata+funcdata) > uint64(len(rec)) {
		return false
	}
	f.Name = stringAt(f.table.names, le.Uint32(rec[funcName:]))
	f.Start = int(int32(le.Uint32(rec[funcStartLine:])))
	f.id, f.Assembly = rec[funcID], rec[funcFlag]&flagAssembly != 0
	f.unit, f.pcFile, f.pcLine = le.Uint32(rec[funcUnit:]), le.Uint32(rec[funcPCFile:]), le.Uint32(rec[funcPCLine:])
	f.pcSP = le.Uint32(rec[funcPCSP:])
	if pcdata > pcdataInlineIndex && funcdata > funcdataInlineTree {
		f.pcInline = le.Uint32(rec[funcSize+4*pcdataInlineIndex:])
		f.tree = le.Uint32(rec[funcSize+4*(pcdata+funcdataInlineTree):])
	}
	return true
}

// Find returns the function that holds the address, or nil.
func (t *Table) Find(pc uint64) *Func {
	i := sort.Search(len(t.Funcs), func(i int) bool { return pc < t.Funcs[i].End })
	if i == len(t.Funcs) || pc < t.Funcs[i].Entry {
		return nil
	}
	return &t.Funcs[i]
}

// FileName returns the name of a file that [Func.Files] gives, or "".
func (f *Func) FileName(file int32) string {
	at := 4 * (uint64(f.unit) + uint64(uint32(file)))
	if file < 0 || at+4 > uint64(len(f.table.units)) {
		return ""
	}
	return stringAt(f.table.files, le.Uint32(f.table.units[at:]))
}

func from(b []byte, offset uint32) []byte { return b[min(uint64(offset), uint64(len(b))):] }

func stringAt(strs string, offset uint32) string {
	s, _, _ := strings.Cut(strs[min(uint64(offset), uint64(len(strs))):], "\x00")
	return s
}
