package snapshot

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// sample returns a snapshot of n functions of 40 lines, every third a closure.
// The first is the heaviest.
func sample(n, budget int) *Snapshot {
	var items []Item
	var names []string
	for i := range n {
		name := fmt.Sprint("p.f", i)
		f := &ssacfg.Func{Name: name, Start: 50*i + 1, Span: 40, Scheme: ssacfg.SourceScheme}
		for offset := range f.Span {
			h := ssacfg.Hash(0).Add(name).Mix(uint32(offset))
			site := &ssacfg.Site{Offset: offset, Kind: ssacfg.SiteKind(offset % 3), Callee: "p.secretCallee", Key: ssacfg.Key(h >> 16)}
			f.Lines = append(f.Lines, &ssacfg.Line{Offset: offset, Text: h, Words: uint32(h), Sites: []*ssacfg.Site{site}})
		}
		if i%3 == 2 {
			f.Parent = items[i-1].Func
		}
		items = append(items, Item{ID: IDOf(name, f.Start), Name: name, Sum: ssacfg.Hash(i), Context: 7, Func: f, Calls: []int{20}, Weight: int64(n - i)})
		names = append(names, name)
	}
	s := &Snapshot{Missing: MissingSource | MissingHistory, Names: NewNameSet(names)}
	s.Add(items, budget)
	return s
}

func TestRoundTrip(t *testing.T) {
	want := sample(6, 1<<20)
	got, err := Decode(want.Encode())
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(NameSet{})); diff != "" {
		t.Error(diff)
	}
	if bytes.Contains(want.payload(), []byte("secretCallee")) {
		t.Error("the snapshot spells out a callee")
	}
}

func TestBudgetGoesToTheHeaviest(t *testing.T) {
	const n, budget = 300, 12_000
	s := sample(n, budget)
	if size := len(s.Encode()); size > budget || len(s.Entries) != n {
		t.Errorf("got %d entries in %d bytes, want %d in at most %d", len(s.Entries), size, n, budget)
	}
	first, last := s.Entries[IDOf("p.f0", 1)], s.Entries[IDOf("p.f299", 50*299+1)]
	if first.Func.Line(20) == nil || len(last.Func.Lines) > 0 {
		t.Errorf("the heaviest function has %d lines and the lightest %d", len(first.Func.Lines), len(last.Func.Lines))
	}
}

func TestNameSet(t *testing.T) {
	const n = 2000
	set, wrong := sample(n, 0).Names, 0
	for i := range n {
		if !set.Has(fmt.Sprint("p.f", i)) {
			t.Fatalf("p.f%d is missing", i)
		}
		if set.Has(fmt.Sprint("p.g", i)) {
			wrong++
		}
	}
	if wrong > 3*n/slotsPerName {
		t.Errorf("%d of %d other names seem to be there", wrong, n)
	}
}

func TestDecodeRefuses(t *testing.T) {
	good := sample(3, 1<<20).Encode()
	for n := range good {
		if _, err := Decode(good[:n]); !errors.Is(err, errDamaged) {
			t.Errorf("the first %d bytes: got error %v", n, err)
		}
	}
	if _, err := Decode([]byte{version + 1}); !errors.Is(err, ErrNewer) {
		t.Errorf("a later version: got error %v", err)
	}

	// Sound but for its size: each zero is a name.
	e := &encoder{}
	e.uint(0)
	e.uint(maxSize)
	bomb := bytes.NewBuffer([]byte{version})
	w, _ := flate.NewWriter(bomb, flate.BestSpeed)
	if _, err := w.Write(append(e.buf, make([]byte, maxSize+1)...)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	if _, err := Decode(bomb.Bytes()); !errors.Is(err, errDamaged) {
		t.Errorf("an oversized snapshot: got error %v", err)
	}
}

// FuzzDecode starts below the compression, which would hide the format from the fuzzer.
func FuzzDecode(f *testing.F) {
	f.Add(sample(0, 0).payload())
	f.Add(sample(3, 0).payload())
	f.Add(sample(3, 250).payload())
	f.Fuzz(func(t *testing.T, payload []byte) {
		s, err := decodePayload(payload)
		if err != nil {
			return
		}
		again, err := decodePayload(s.payload())
		if err != nil || !bytes.Equal(again.payload(), s.payload()) {
			t.Errorf("a snapshot that was read does not read back: %v", err)
		}
	})
}
