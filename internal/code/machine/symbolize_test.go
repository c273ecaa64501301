package machine

import (
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// bare returns p as a fleet profiler would give it.
func bare(p *profile.Profile) *profile.Profile {
	p = p.Copy()
	p.Function = nil
	for _, loc := range p.Location {
		loc.Line = nil
	}
	for _, m := range p.Mapping {
		m.HasFunctions = false
	}
	return p
}

func withoutAddresses(p *profile.Profile) *profile.Profile {
	p = p.Copy()
	p.Mapping = nil
	for _, loc := range p.Location {
		loc.Address, loc.Mapping = 0, nil
	}
	return p
}

// ownSamples returns the part of p that was taken in the sample's main.go.
func ownSamples(p *profile.Profile) *profile.Profile {
	p = p.Copy()
	p.Sample = slices.DeleteFunc(p.Sample, func(s *profile.Sample) bool {
		if len(s.Location) < 2 || len(s.Location[0].Line) == 0 {
			return true
		}
		return !strings.HasSuffix(s.Location[0].Line[0].Function.Filename, "sample/main.go")
	})
	return p.Compact()
}

func symbolize(t *testing.T, b *Binary, p *profile.Profile) *profile.Profile {
	t.Helper()
	before := p.String()
	out, err := b.Symbolize(p)
	if err != nil {
		t.Fatal(err)
	}
	if err := out.CheckValid(); err != nil || p.String() != before {
		t.Fatalf("the result is invalid (%v) or the input changed", err)
	}
	return out
}

// TestRecorded checks each kind of build against a profile of itself. Each
// check must hold whichever samples the recording catches.
func TestRecorded(t *testing.T) {
	for _, test := range []struct {
		name string
		target
	}{
		{"native", native},
		{"arm64", arm},
		{"pie", native.with(func(g *target) { g.pie = true })},
		{"external", native.with(func(g *target) { g.ldflags = "-linkmode=external" })},
		{"external-pie", native.with(func(g *target) { g.ldflags, g.pie = "-linkmode=external", true })},
		{"go1.27", native.with(func(g *target) { g.toolchain = "go1.27.3" })},
	} {
		t.Run(test.name, func(t *testing.T) {
			p, b := test.record(t), test.stripped().open(t)
			checkSample(t, b)
			checkEveryLeaf(t, b)
			checkLocate(t, b, p)

			// Stripping changes the build ID, so Fits goes by the addresses. One
			// stack that the runtime unwound wrongly could outweigh so few samples.
			// Only the program's own are judged, and the rest pass by build ID.
			own := ownSamples(p)
			for _, judged := range []*profile.Profile{own, bare(own), withoutAddresses(own)} {
				if err := b.Fits(judged); err != nil {
					t.Error(err)
				}
			}
			b.mainMapping(p).BuildID = b.BuildID

			if got := symbolize(t, b, p); got.String() != p.String() {
				t.Errorf("a complete profile changed from\n%vto\n%v", p, got)
			}

			noStarts, noInlines := p.Copy(), p.Copy()
			for _, f := range noStarts.Function {
				f.StartLine = 0
			}
			for _, loc := range noInlines.Location {
				loc.Line = loc.Line[max(0, len(loc.Line)-1):]
			}
			want := edges.Of(p)
			for name, reduced := range map[string]*profile.Profile{"bare": bare(p), "no start lines": noStarts, "no inline frames": noInlines} {
				got := symbolize(t, b, reduced)
				if !maps.Equal(edges.Of(got), want) || !b.mainMapping(got).HasFunctions {
					t.Errorf("%s: got the edges\n%v\nwant\n%v", name, edges.Of(got), want)
				}
			}
			got := edges.Of(symbolize(t, b, withoutAddresses(ownSamples(noStarts))))
			if want := edges.Of(withoutAddresses(own)); !maps.Equal(got, want) {
				t.Errorf("names only: got the edges\n%v\nwant\n%v", got, want)
			}
		})
	}
}

// checkLocate checks that every sample in Go code lies in an instruction.
func checkLocate(t *testing.T, b *Binary, p *profile.Profile) {
	for _, s := range p.Sample {
		if len(s.Location) == 0 {
			continue
		}
		leaf := s.Location[0]
		if len(leaf.Line) == 0 || !isGo(leaf.Line[0].Function) {
			continue
		}
		if at, ok := b.Locate(leaf.Mapping, leaf.Address); !ok || at.Addr > b.linkAddress(leaf.Mapping, leaf.Address) {
			t.Errorf("%v is located at %+v", leaf, at)
		}
	}
	if at, ok := b.Locate(&profile.Mapping{File: "[vdso]"}, b.table.Funcs[10].Entry); ok {
		t.Errorf("an address in the vDSO is located at %+v", at)
	}
}

// checkEveryLeaf checks that wherever a sample can fall in the program's own
// code, there is an instruction, and a source line with an SSA block.
func checkEveryLeaf(t *testing.T, b *Binary) {
	source := sampleSource(t)
	checked := 0
	for i := range b.table.Funcs {
		host := &b.table.Funcs[i]
		if !strings.HasPrefix(host.Name, "main.") {
			continue
		}
		c := b.code(host)
		for j := range c.insts {
			frames := visible(b.frames(c.addr(j)), false)
			if len(frames) == 0 || !strings.HasSuffix(frames[0].File, "sample/main.go") {
				continue
			}
			checked++
			leaf := frames[0]
			if at, ok := b.Locate(nil, c.addr(j)); !ok || at.Addr != c.addr(j) {
				t.Errorf("%s:%d is located at %+v", leaf.Name, leaf.Line, at)
			}
			f := source.Func(b.index().byName[leaf.Name].Name)
			if f == nil || f.Line(leaf.Line-f.Start) == nil || f.BlockAt(leaf.Line-f.Start) == nil {
				t.Errorf("%s:%d has no SSA block", leaf.Name, leaf.Line)
			}
		}
	}
	if checked == 0 {
		t.Error("no instruction is from the program's own code")
	}
}

func TestBarredNameIsTheSameName(t *testing.T) {
	p, b := withoutAddresses(ownSamples(native.record(t))), native.open(t)
	for _, f := range p.Function {
		f.Name = linkname.BarredPrefix + f.Name
	}
	noStarts := p.Copy()
	for _, f := range noStarts.Function {
		f.StartLine = 0
	}
	if got, want := edges.Of(symbolize(t, b, noStarts)), edges.Of(p); !maps.Equal(got, want) {
		t.Errorf("got the edges\n%v\nwant\n%v", got, want)
	}
}

func TestFitsRefuses(t *testing.T) {
	p := ownSamples(native.record(t))
	moved := withoutAddresses(p)
	for _, f := range moved.Function {
		if strings.HasPrefix(f.Name, "main.") {
			f.StartLine++
		}
	}
	other := native.with(func(g *target) { g.profile = false }).open(t)
	for name, test := range map[string]struct {
		b *Binary
		p *profile.Profile
	}{
		"symbolized": {other, p},
		"bare":       {other, bare(p)},
		"names":      {native.open(t), moved},
		"empty":      {other, &profile.Profile{}},
	} {
		err := test.b.Fits(test.p)
		if err == nil || !strings.Contains(err.Error(), test.b.BuildID) || strings.Contains(err.Error(), "\n") ||
			len(test.p.Mapping) > 0 && !strings.Contains(err.Error(), test.b.mainMapping(p).BuildID) {
			t.Errorf("%s: got %v, want one line with both build IDs", name, err)
		}
		if _, err := test.b.Symbolize(test.p); err == nil {
			t.Errorf("%s: symbolized", name)
		}
	}
}

// callTo returns the return address of the first direct call of callee in
// caller, or of the first indirect call if callee is empty.
func callTo(t *testing.T, b *Binary, caller, callee string) uint64 {
	for i := range b.table.Funcs {
		if f := &b.table.Funcs[i]; f.Name == caller {
			c := b.code(f)
			for j, in := range c.insts {
				if callee == "" && in.flow == flowCallIndirect || c.calls[j] != nil && c.calls[j].Name == callee {
					return c.addr(j) + uint64(in.size)
				}
			}
		}
	}
	t.Fatalf("%s does not call %q", caller, callee)
	return 0
}

// A profiler outside the process sees wrappers, records return addresses, and
// finds the executable wherever the loader put it.
func TestSymbolizeOutsideProfiler(t *testing.T) {
	for _, goos := range []string{"linux", "darwin", "windows"} {
		t.Run(goos, func(t *testing.T) {
			b := target{goos: goos, goarch: runtime.GOARCH}.stripped().open(t)
			step := b.index().byKey["main.value.step"].copies[0].host
			const loaded = 0x7f0000000000
			base := b.image.base
			if goos == "linux" {
				base = b.image.segments[0].addr
			}
			m := &profile.Mapping{ID: 1, Start: loaded, Limit: loaded + 1<<24, File: "sample"}
			p := &profile.Profile{
				SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}, Mapping: []*profile.Mapping{m},
				Sample: []*profile.Sample{{Value: []int64{7}}},
			}
			for i, pc := range []uint64{step.Entry, callTo(t, b, "main.(*value).step", step.Name), callTo(t, b, "main.calls", "")} {
				p.Location = append(p.Location, &profile.Location{ID: uint64(i + 1), Mapping: m, Address: pc - base + loaded})
			}
			p.Sample[0].Location = slices.Clone(p.Location)
			want := edges.Weights{{Caller: "main.calls", Offset: 2, Callee: step.Name}: 7}
			if got := edges.Of(symbolize(t, b, p)); !maps.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}
