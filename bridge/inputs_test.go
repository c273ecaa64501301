package bridge_test

import (
	"cmp"
	"fmt"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/dev/edgestest"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

// live returns the program's own edges that are not parked, as the toolchain reads them.
func live(t *testing.T, p *profile.Profile) edges.Weights {
	t.Helper()
	w := edgestest.Preprofile(t, scenario.Save(t, p))
	for e := range recording.Parked(p) {
		delete(w, e)
	}
	return own(w)
}

func functions(edit func(*profile.Function)) func(*profile.Profile) {
	return func(p *profile.Profile) {
		for _, fn := range p.Function {
			edit(fn)
		}
	}
}

func paths(edit func(string) string) func(*profile.Profile) {
	return functions(func(fn *profile.Function) { fn.Filename = edit(fn.Filename) })
}

func types(order ...int) func(*profile.Profile) {
	return func(p *profile.Profile) {
		was := p.SampleType
		p.SampleType = nil
		for _, i := range order {
			p.SampleType = append(p.SampleType, was[i])
		}
		for _, s := range p.Sample {
			values := s.Value
			s.Value = nil
			for _, i := range order {
				s.Value = append(s.Value, values[i])
			}
		}
	}
}

// ownLocation gives a sample a copy of its i'th Location to edit.
func ownLocation(p *profile.Profile, s *profile.Sample, i int) *profile.Location {
	loc := *s.Location[i]
	loc.ID, loc.Line = uint64(len(p.Location)+1), slices.Clone(loc.Line)
	s.Location[i], p.Location = &loc, append(p.Location, &loc)
	return &loc
}

func elide(fn *profile.Function) {
	n := linkname.Parse(fn.Name)
	for i := range n.Parts {
		if n.Parts[i].TypeArgs != nil {
			n.Parts[i].TypeArgs = []string{linkname.Elided}
		}
	}
	fn.Name, fn.SystemName = n.String(), n.String()
}

func TestSameAsTheCleanProfile(t *testing.T) {
	t.Parallel()
	const period = 10_000_000
	cases := []struct {
		name     string
		edit     func(*profile.Profile)
		unit     int64 // of the weights, if not samples
		needsOld bool
	}{
		{name: "counts only", edit: types(0)},
		{name: "time only", edit: types(1), unit: period},
		{name: "types swapped", edit: types(1, 0), unit: period},
		{name: "another period", edit: func(p *profile.Profile) {
			p.Period /= 10
			for _, s := range p.Sample {
				s.Value[1] /= 10
			}
		}},
		{name: "absolute paths", edit: paths(func(f string) string { return "/home/ci/my work/" + strings.TrimPrefix(f, "example.com/") })},
		{name: "vendored paths", edit: paths(func(f string) string { return "/src/app/vendor/" + f })},
		{name: "Bazel paths", edit: paths(func(f string) string {
			if rest, ok := strings.CutPrefix(f, "example.com/"); ok {
				_, rest, _ = strings.Cut(rest, "/")
				return rest
			}
			return "GOROOT/src/" + f
		})},
		{name: "Windows paths", edit: paths(func(f string) string { return `C:\Users\dev\` + strings.ReplaceAll(f, "/", `\`) })},
		{name: "no paths", edit: paths(func(string) string { return "" })},
		{name: "five frames", edit: func(p *profile.Profile) {
			for _, s := range p.Sample {
				s.Location = s.Location[:min(5, len(s.Location))]
			}
		}},
		{name: "no leaf lines", edit: func(p *profile.Profile) {
			for _, s := range p.Sample {
				ownLocation(p, s, 0).Line[0].Line = 0
			}
		}},
		{name: "a label on every sample", edit: func(p *profile.Profile) {
			for i, s := range p.Sample {
				s.Label = map[string][]string{"span": {fmt.Sprint(i)}}
			}
		}},
		{name: "elided shapes", edit: functions(elide)},
		{name: "no start lines", edit: functions(func(fn *profile.Function) { fn.StartLine = 0 }), needsOld: true},
		{name: "some start lines", edit: functions(func(fn *profile.Function) { fn.StartLine *= int64(fn.ID % 2) }), needsOld: true},
		{name: "no addresses", edit: func(p *profile.Profile) {
			for _, loc := range p.Location {
				loc.Address = 0
			}
		}},
		{name: "no mappings", edit: func(p *profile.Profile) {
			p.Mapping = nil
			for _, loc := range p.Location {
				loc.Mapping = nil
			}
		}},
	}
	for _, pair := range pairs {
		for _, old := range []string{pair.Path("old"), "none"} {
			opts := bridge.Options{Dir: pair.Path("new"), Old: old, Workspace: new(bridge.Workspace)}
			clean, _ := refresh(t, pair.Profile(t, "old"), opts)
			for _, c := range cases {
				if old == "none" && (c.needsOld || pair == scenario.Example) {
					continue
				}
				t.Run(path.Join(string(pair), path.Base(old), c.name), func(t *testing.T) {
					p := pair.Profile(t, "old")
					c.edit(p)
					out, report := refresh(t, p, opts)
					want := own(edges.Of(clean))
					for e := range want {
						want[e] *= cmp.Or(c.unit, 1)
					}
					for e := range recording.Parked(clean) {
						delete(want, e)
					}
					same(t, "edges", want, live(t, out))
					if report.Warnings != nil {
						t.Errorf("got the warnings %q", report.Warnings)
					}
				})
			}
		}
	}
}

func TestSourceWithCRLF(t *testing.T) {
	t.Parallel()
	pair := scenario.Example
	crlf := func(version string) string {
		dir := scenario.Copy(t, pair.Path(version))
		scenario.Rewrite(t, dir, func(_, text string) string { return strings.NewReplacer("\r", "", "\n", "\r\n").Replace(text) })
		return dir
	}
	want, _ := refresh(t, pair.Profile(t, "old"), forward(pair))
	got, _ := refresh(t, pair.Profile(t, "old"), bridge.Options{Dir: crlf("new"), Old: crlf("old")})
	if !slices.Equal(encode(t, want), encode(t, got)) {
		t.Errorf("line endings changed the file: got %q, want %q", scenario.Calls(got), scenario.Calls(want))
	}
}

func TestDamagedNames(t *testing.T) {
	t.Parallel()
	old, dir := constructs(t), constructs(t)
	scenario.Replace(t, dir, "func generics() {", "func generics() {\n")
	recorded, opts := record(t, old), bridge.Options{Dir: dir, Old: old}
	clean, _ := refresh(t, recorded, opts)

	elided := recorded.Copy()
	functions(elide)(elided)
	out, _ := refresh(t, elided, opts)
	same(t, "with elided shapes", scenario.Calls(clean), scenario.Calls(out))

	data, err := exec.Command("go", "tool", "pprof", "-proto", scenario.Save(t, recorded)).Output()
	scenario.Must(t, err)
	damaged, err := profile.ParseData(data)
	scenario.Must(t, err)
	out, _ = refresh(t, damaged, opts)
	same(t, "after go tool pprof -proto", edges.Of(clean), edges.Of(out))
}

func TestEveryEdgeIsCarried(t *testing.T) {
	t.Parallel()
	pair := scenario.Moves
	clean, _ := refresh(t, pair.Profile(t, "old"), forward(pair))
	want := live(t, clean)
	calls := func(w edges.Weights) map[edges.Edge]bool {
		set := map[edges.Edge]bool{}
		for e := range w {
			set[e] = true
		}
		return set
	}
	for name, edit := range map[string]func(*profile.Profile){
		"inline frames not grouped": func(p *profile.Profile) {
			for _, s := range slices.Clone(p.Sample) {
				var split []*profile.Location
				for _, loc := range s.Location {
					for _, l := range loc.Line {
						split = append(split, &profile.Location{ID: uint64(len(p.Location) + 1), Line: []profile.Line{l}})
						p.Location = append(p.Location, split[len(split)-1])
					}
				}
				s.Location = split
				for i := range split[1:] {
					p.Sample = append(p.Sample, &profile.Sample{Value: s.Value, Location: split[i+1:]})
				}
			}
		},
		"a PGO build inlines more": func(p *profile.Profile) {
			for _, s := range p.Sample {
				if len(s.Location) > 2 {
					leaf := ownLocation(p, s, 0)
					leaf.Line = append(leaf.Line, s.Location[1].Line...)
					s.Location = slices.Delete(s.Location, 1, 2)
				}
			}
		},
		"frames without a name or a line": func(p *profile.Profile) {
			nameless := &profile.Function{ID: uint64(len(p.Function) + 1)}
			p.Function = append(p.Function, nameless)
			for i, s := range slices.Clone(p.Sample) {
				odd := &profile.Sample{Value: s.Value, Location: slices.Clone(s.Location)}
				p.Sample = append(p.Sample, odd)
				switch loc := ownLocation(p, odd, min(i%2, len(s.Location)-1)); i % 3 {
				case 0:
					loc.Line = nil
				case 1:
					loc.Line[0] = profile.Line{Function: nameless}
				case 2:
					loc.Line[0].Line = 0
				}
			}
		},
		"merged from several builds": func(p *profile.Profile) {
			shifted := p.Copy()
			for _, fn := range shifted.Function {
				fn.StartLine += 7
			}
			for _, loc := range shifted.Location {
				for i := range loc.Line {
					loc.Line[i].Line += 7
				}
			}
			merged, err := profile.Merge([]*profile.Profile{p, shifted})
			scenario.Must(t, err)
			p.Sample, p.Location, p.Function, p.Mapping = merged.Sample, merged.Location, merged.Function, merged.Mapping
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := pair.Profile(t, "old")
			edit(p)
			out, _ := refresh(t, p, forward(pair))
			got := live(t, out)
			maps.DeleteFunc(got, func(e edges.Edge, _ int64) bool { return e.Caller == "" || e.Callee == "" })
			if !maps.Equal(calls(got), calls(want)) {
				same(t, "calls", scenario.Calls(clean), scenario.Calls(out))
			}
			if before, after := edges.Of(p).Total(), edges.Of(out).Total(); before != after {
				t.Errorf("the edges weigh %d, want %d", after, before)
			}
		})
	}
}

func TestBarredNamesStayBarred(t *testing.T) {
	t.Parallel()
	const barred = "DO NOT INLINE: main.nextField"
	p := scenario.Example.Profile(t, "old")
	functions(func(fn *profile.Function) {
		if fn.Name == "main.nextField" {
			fn.Name = barred
		}
	})(p)
	for _, old := range []string{"../old", "none"} {
		out, report := refresh(t, p, bridge.Options{Dir: scenario.Example.Path("new"), Old: old})
		calls := strings.Join(scenario.Calls(out), "\n")
		if strings.Count(calls, "main.nextField") != strings.Count(calls, barred) || !strings.Contains(calls, "main.parseLine +12 main.parseCount") || len(report.Losses) > 1 {
			t.Errorf("with Old=%s, got losses %v and calls:\n%s", old, report.Losses, calls)
		}
	}
}

func TestNoSamples(t *testing.T) {
	t.Parallel()
	p := scenario.Example.Profile(t, "old")
	p.Sample = nil
	for _, empty := range []*profile.Profile{p, {}} {
		if out, report, err := bridge.Refresh(t.Context(), empty, forward(scenario.Example)); err != nil || out != empty || report.Changed {
			t.Errorf("got report %+v and error %v; want the same profile back", report, err)
		}
	}
}

func TestUnreadableSnapshot(t *testing.T) {
	t.Parallel()
	pair := scenario.Example
	want, _ := refresh(t, pair.Profile(t, "old"), bridge.Options{Dir: pair.Path("new"), Old: "none"})
	stamped, _ := refresh(t, pair.Profile(t, "old"), bridge.Options{Dir: pair.Path("old"), Old: "."})
	for warning, data := range map[string]string{"newer pgorefresh": "/wAA", "damaged": "AQAA"} {
		p := stamped.Copy()
		last := &p.Comments[len(p.Comments)-1]
		*last = (*last)[:strings.LastIndexByte(*last, ' ')+1] + data
		out, report := refresh(t, p, bridge.Options{Dir: scenario.Copy(t, pair.Path("new"))})
		same(t, "edges", live(t, want), live(t, out))
		if !warned(report, warning) {
			t.Errorf("got warnings %q, want one with %q", report.Warnings, warning)
		}
	}
}
