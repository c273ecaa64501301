package machine

import (
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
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

// TestRecorded checks each kind of build against a profile of itself.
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
			checkLocate(t, b, p)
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
			if got, want := edges.Of(symbolize(t, b, withoutAddresses(noStarts))), edges.Of(withoutAddresses(p)); !maps.Equal(got, want) {
				t.Errorf("names only: got the edges\n%v\nwant\n%v", got, want)
			}
		})
	}
}

// checkLocate checks that every sample in Go code has a machine block, and that
// those in the sample's own source have a line with an SSA block.
func checkLocate(t *testing.T, b *Binary, p *profile.Profile) {
	source := sampleSource(t)
	var inGo, inMain int64
	for _, s := range p.Sample {
		leaf := s.Location[0]
		if len(leaf.Line) == 0 || !isGo(leaf.Line[0].Function) {
			continue
		}
		inGo += s.Value[0]
		if at, ok := b.Locate(leaf.Mapping, leaf.Address); !ok || at.Block == "" || !b.Has(at.Func) {
			t.Errorf("%v is located at %+v", leaf, at)
		}
		line := leaf.Line[0]
		if strings.HasSuffix(line.Function.Filename, "sample/main.go") {
			inMain += s.Value[0]
			if f := source.Func(b.index().byName[line.Function.Name].Name); f == nil || f.Line(int(line.Line)-f.Start) == nil || f.BlockAt(int(line.Line)-f.Start) == nil {
				t.Errorf("%s:%d has no SSA block", line.Function.Name, line.Line)
			}
		}
	}
	if inMain == 0 {
		t.Error("no sample is in the program's own code")
	}
	t.Logf("%d samples in Go code, %d of them in main.go", inGo, inMain)
	if at, ok := b.Locate(&profile.Mapping{File: "[vdso]"}, b.table.Funcs[10].Entry); ok {
		t.Errorf("an address in the vDSO is located at %+v", at)
	}
}

func TestFitsRefuses(t *testing.T) {
	p := native.record(t)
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
func TestSymbolizeForeignStack(t *testing.T) {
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
