package pgofile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/edgestest"
)

// largeProfile returns a profile of the size of a real one, with inlined frames, labels and a long comment.
func largeProfile() *profile.Profile {
	random := rand.New(rand.NewPCG(1, 2))
	p := cpuProfile(0, 0)
	p.Function, p.Location = nil, nil
	p.Mapping = []*profile.Mapping{{ID: 1, File: "app", Start: 1 << 20, Limit: 1 << 30}}
	for i := range 600 {
		name := fmt.Sprintf("p.f%x", random.Uint32())
		p.Function = append(p.Function, &profile.Function{ID: uint64(i + 1), Name: name, Filename: fmt.Sprint(i%20, ".go"), StartLine: int64(i + 1)})
	}
	for i := range 3000 {
		loc := &profile.Location{ID: uint64(i + 1), Mapping: p.Mapping[0], Address: 1<<20 + random.Uint64N(1<<24)}
		for range 1 + i%7/6 {
			f := p.Function[random.IntN(len(p.Function))]
			loc.Line = append(loc.Line, profile.Line{Function: f, Line: f.StartLine + random.Int64N(30)})
		}
		p.Location = append(p.Location, loc)
	}
	for i := range 3000 {
		s := &profile.Sample{Value: []int64{1 + random.Int64N(5)}, Label: map[string][]string{"kind": {fmt.Sprint(i % 3)}}}
		if i%5 == 0 {
			s.Label["pair"] = []string{"a", fmt.Sprint(i)}
			s.NumLabel = map[string][]int64{"size": {int64(i - 10), 7}, "try": {1}}
			s.NumUnit = map[string][]string{"size": {"bytes", "pages"}}
		}
		for range 2 + random.IntN(8) {
			s.Location = append(s.Location, p.Location[random.IntN(len(p.Location))])
		}
		p.Sample = append(p.Sample, s)
	}
	var comment strings.Builder
	for range 2000 {
		fmt.Fprintf(&comment, "%x", random.Uint64())
	}
	p.Comments = []string{"short", comment.String()}
	return p
}

// addLine changes a profile as a refresh does when one function gains a line.
func addLine(p *profile.Profile) {
	edited := p.Function[100]
	edited.SystemName = "a note on " + edited.Name
	for _, loc := range p.Location {
		for i, l := range loc.Line {
			if l.Function == edited {
				loc.Line[i].Line, loc.Line[i].Column = l.Line+1, l.Line
			}
		}
	}
	p.Comments[1] = "digest" + p.Comments[1][len("digest"):]
}

// meaning returns all that the samples say, without their order and the numbers of their parts.
func meaning(p *profile.Profile) []string {
	var samples []string
	for _, s := range p.Sample {
		text := fmt.Sprint(s.Value, s.Label, s.NumLabel, s.NumUnit["size"])
		for _, loc := range s.Location {
			text += fmt.Sprint(" ", loc.Mapping.File, loc.Address)
			for _, l := range loc.Line {
				text += fmt.Sprint(" ", l.Function.Name, l.Function.SystemName, l.Function.Filename, l.Function.StartLine, l.Line, l.Column)
			}
		}
		samples = append(samples, text)
	}
	slices.Sort(samples)
	return append(samples, p.Comments...)
}

func TestLayoutLosesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	p := largeProfile()
	addLine(p)
	before, data := p.String(), encoded(t, p)
	if p.String() != before {
		t.Error("Encode has changed its argument")
	}
	got, err := profile.ParseData(data)
	must(t, err)
	if diff := cmp.Diff(meaning(p), meaning(got)); diff != "" {
		t.Errorf("(-written +read):\n%s", diff)
	}

	// Some readers take only the first member of a gzip file.
	rest := bytes.NewReader(data)
	z, err := gzip.NewReader(rest)
	must(t, err)
	z.Multistream(false)
	if _, err := io.Copy(io.Discard, z); err != nil || rest.Len() > 0 {
		t.Errorf("the first member ends with %v, and %d bytes follow it", err, rest.Len())
	}

	must(t, Write("default.pgo", p))
	if !maps.Equal(edgestest.Preprofile(t, "default.pgo"), edges.Of(p)) {
		t.Error("the toolchain reads other edges")
	}
}

func TestLabelForEachSample(t *testing.T) {
	p := cpuProfile(3, 1)
	stacks := p.Sample
	p.Sample = nil
	for i := range 1000 {
		s := *stacks[i%len(stacks)]
		s.Value, s.Label = []int64{int64(i + 1)}, map[string][]string{"request": {strconv.Itoa(i + 1)}}
		p.Sample = append(p.Sample, &s)
	}
	got, err := Decode(encoded(t, p))
	must(t, err)
	if len(got.Sample) != len(p.Sample) || !maps.Equal(edges.Of(got), edges.Of(p)) {
		t.Fatalf("got %d samples with the edges %v, want %d with %v", len(got.Sample), edges.Of(got), len(p.Sample), edges.Of(p))
	}
	for _, s := range got.Sample {
		if !s.HasLabel("request", strconv.FormatInt(s.Value[0], 10)) {
			t.Fatalf("the sample of weight %d has the labels %v", s.Value[0], s.Label)
		}
	}
}

// newBytes counts the bytes of now that a delta could not copy from old. Like git, it finds runs of 16.
func newBytes(old, now []byte) int {
	const run = 16
	known := map[[run]byte]bool{}
	for i := 0; i+run <= len(old); i++ {
		known[[run]byte(old[i:])] = true
	}
	count := 0
	for block := range slices.Chunk(now, run) {
		if len(block) < run || !known[[run]byte(block)] {
			count += len(block)
		}
	}
	return count
}

func TestSmallEditChangesFewBytes(t *testing.T) {
	p := largeProfile()
	p.Function[0].SystemName = "an earlier note"
	old := encoded(t, p)
	addLine(p)
	now := encoded(t, p)
	if changed := newBytes(old, now); changed == 0 || changed > len(now)/15 {
		t.Errorf("%d of %d bytes are new, want some and at most a fifteenth", changed, len(now))
	}
	var ordinary bytes.Buffer
	must(t, p.Write(&ordinary))
	if len(now) > ordinary.Len()*6/5 {
		t.Errorf("the file has %d bytes, and an ordinary one %d", len(now), ordinary.Len())
	}
}
