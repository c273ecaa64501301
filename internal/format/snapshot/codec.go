package snapshot

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

const (
	version = 1

	// maxSize bounds the inflated snapshot; the compiler's own takes 150 KB.
	maxSize = 16 << 20

	maxSites = 7  // on one line
	maxDepth = 64 // of closures
)

// ErrNewer means that a later release wrote the snapshot.
var ErrNewer = errors.New("the snapshot was written by a newer pgorefresh")

var errDamaged = errors.New("the snapshot is damaged")

// Encode returns the snapshot's bytes.
func (s *Snapshot) Encode() []byte {
	out := bytes.NewBuffer([]byte{version})
	w, _ := flate.NewWriter(out, flate.DefaultCompression) // fails only for a bad level
	_, _ = w.Write(s.payload())                            // a buffer takes anything
	_ = w.Close()
	return out.Bytes()
}

// An encoder appends to a buffer. Values that recur go into tables: the first
// use of one is the table's length followed by the value, and later uses are its index.
type encoder struct {
	buf      []byte
	strings  map[string]int
	contexts map[ssacfg.Hash]int
}

func (e *encoder) uint(n int)         { e.buf = binary.AppendUvarint(e.buf, uint64(n)) }
func (e *encoder) int(n int)          { e.buf = binary.AppendVarint(e.buf, int64(n)) }
func (e *encoder) half(n uint16)      { e.buf = binary.LittleEndian.AppendUint16(e.buf, n) }
func (e *encoder) word(n ssacfg.Hash) { e.buf = binary.LittleEndian.AppendUint32(e.buf, uint32(n)) }

func intern[T comparable](e *encoder, table map[T]int, v T) (first bool) {
	i, ok := table[v]
	if !ok {
		i = len(table)
		table[v] = i
	}
	e.uint(i)
	return !ok
}

func (e *encoder) string(s string) {
	if intern(e, e.strings, s) {
		e.uint(len(s))
		e.buf = append(e.buf, s...)
	}
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (s *Snapshot) payload() []byte {
	e := &encoder{strings: map[string]int{}, contexts: map[ssacfg.Hash]int{}}
	e.uint(int(s.Missing))
	e.uint(len(s.Names.sorted))
	last := uint32(0)
	for _, slot := range s.Names.sorted {
		e.uint(int(slot - last))
		last = slot
	}
	e.uint(len(s.Entries))
	for _, id := range slices.Sorted(maps.Keys(s.Entries)) {
		entry := s.Entries[id]
		e.word(ssacfg.Hash(id))
		e.word(entry.Sum)
		if intern(e, e.contexts, entry.Context) {
			e.word(entry.Context)
		}
		e.string(string(entry.Func.Scheme))
		for f := entry.Func; f != nil; f = f.Parent {
			e.string(f.Name)
			e.function(f)
		}
	}
	return e.buf
}

func funcSize(f *ssacfg.Func) int {
	var e encoder
	for ; f != nil; f = f.Parent {
		e.function(f)
	}
	return len(e.buf)
}

func (e *encoder) function(f *ssacfg.Func) {
	e.int(f.Start)
	e.int(f.Span)
	e.uint(len(f.Lines)<<1 | bit(f.Parent != nil))
	if len(f.Lines) > 0 {
		e.word(f.Strict)
		e.word(f.Loose)
		e.word(f.Call)
	}
	last := 0
	for _, l := range f.Lines {
		e.int((l.Offset-last)<<4 | len(l.Sites)<<1 | bit(l.Words != 0))
		last = l.Offset
		e.half(uint16(l.Text))
		if l.Words != 0 {
			e.word(ssacfg.Hash(l.Words))
		}
		for _, s := range l.Sites {
			e.uint(int(s.Kind))
			e.half(uint16(s.Key))
		}
	}
}

// Decode reads what Encode wrote.
func Decode(data []byte) (*Snapshot, error) {
	switch {
	case len(data) == 0 || data[0] == 0:
		return nil, errDamaged
	case data[0] > version:
		return nil, ErrNewer
	}
	payload, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(data[1:])), maxSize+1))
	if err != nil || len(payload) > maxSize {
		return nil, errDamaged
	}
	return decodePayload(payload)
}

func decodePayload(payload []byte) (*Snapshot, error) {
	d := &decoder{buf: payload}
	s := &Snapshot{Missing: Missing(d.uint()) & allMissing, Entries: map[ID]*Entry{}}
	last := uint32(0)
	for n := d.uint(); n > 0 && !d.failed; n-- {
		last += uint32(d.uint())
		s.Names.sorted = append(s.Names.sorted, last)
	}
	for n := d.uint(); n > 0 && !d.failed; n-- {
		id, entry := ID(d.word()), &Entry{}
		entry.Sum = d.word()
		entry.Context = interned(d, &d.contexts, d.word)
		scheme := ssacfg.Scheme(d.string())
		link, more := &entry.Func, true
		for depth := 0; more && !d.failed; depth++ {
			*link = &ssacfg.Func{Name: d.string(), Scheme: scheme, Partial: true}
			more = d.function(*link)
			link, d.failed = &(*link).Parent, d.failed || depth == maxDepth
		}
		s.Entries[id] = entry
	}
	if d.failed || len(d.buf) > 0 {
		return nil, errDamaged
	}
	return s, nil
}

// A decoder yields zeros once it has failed.
type decoder struct {
	buf      []byte
	failed   bool
	strings  []string
	contexts []ssacfg.Hash
}

func (d *decoder) take(n int) []byte {
	if n <= 0 || n > len(d.buf) {
		d.failed, d.buf = true, nil
		return make([]byte, 4)
	}
	taken := d.buf[:n]
	d.buf = d.buf[n:]
	return taken
}

func (d *decoder) uint() int {
	v, n := binary.Uvarint(d.buf)
	d.take(n)
	return int(v & (1<<31 - 1))
}

func (d *decoder) int() int {
	v, n := binary.Varint(d.buf)
	d.take(n)
	return int(int32(v))
}

func (d *decoder) half() uint16      { return binary.LittleEndian.Uint16(d.take(2)) }
func (d *decoder) word() ssacfg.Hash { return ssacfg.Hash(binary.LittleEndian.Uint32(d.take(4))) }

func interned[T comparable](d *decoder, table *[]T, read func() T) (v T) {
	i := d.uint()
	if i == len(*table) {
		*table = append(*table, read())
	}
	if i >= len(*table) {
		d.failed = true
		return v
	}
	return (*table)[i]
}

func (d *decoder) string() string {
	return interned(d, &d.strings, func() string {
		if n := d.uint(); n > 0 {
			return string(d.take(n))
		}
		return ""
	})
}

// function reads f and reports whether its parent follows.
func (d *decoder) function(f *ssacfg.Func) bool {
	f.Start, f.Span = d.int(), d.int()
	head := d.uint()
	if head>>1 > 0 {
		f.Hashes = ssacfg.Hashes{Strict: d.word(), Loose: d.word(), Call: d.word()}
	}
	offset := 0
	for i := 0; i < head>>1 && !d.failed; i++ {
		bits := d.int()
		outOfOrder := i > 0 && bits>>4 <= 0
		d.failed = d.failed || outOfOrder
		offset += bits >> 4
		l := &ssacfg.Line{Offset: offset, Text: ssacfg.Hash(d.half())}
		if bits&1 != 0 {
			l.Words = uint32(d.word())
		}
		for range bits >> 1 & maxSites {
			l.Sites = append(l.Sites, &ssacfg.Site{Offset: offset, Kind: ssacfg.SiteKind(d.uint()), Key: ssacfg.Key(d.half())})
		}
		f.Lines = append(f.Lines, l)
	}
	return head&1 != 0
}
