package bridge_test

import (
	"bytes"
	"fmt"
	"go/scanner"
	"go/token"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

// forSeeds runs a property for a few seeds on each pair.
func forSeeds(t *testing.T, seeds uint64, property func(*testing.T, scenario.Pair, *rand.Rand)) {
	t.Parallel()
	for _, pair := range pairs {
		for seed := range seeds {
			t.Run(fmt.Sprint(pair, "/", seed), func(t *testing.T) {
				t.Parallel()
				property(t, pair, rand.New(rand.NewPCG(seed, 1)))
			})
		}
	}
}

// scramble gives the samples random weights, labels and depths.
func scramble(p *profile.Profile, r *rand.Rand) *profile.Profile {
	for _, s := range p.Sample {
		n := 1 + r.Int64N(1<<r.IntN(20))
		s.Value = []int64{n, n*p.Period + r.Int64N(1000)}
		s.Location = s.Location[r.IntN(len(s.Location)):]
		if r.IntN(2) == 0 {
			s.Label = map[string][]string{"tenant": {fmt.Sprint(r.IntN(3))}}
			s.NumLabel, s.NumUnit = map[string][]int64{"size": {1 + r.Int64N(3)}}, map[string][]string{"size": {"bytes"}}
		}
	}
	return p
}

// totals sums each value by the user's labels and, if asked, by stack.
func totals(p *profile.Profile, byStack bool) map[string]int64 {
	sums := map[string]int64{}
	for _, s := range p.Sample {
		key := fmt.Sprint(s.Label["tenant"], s.NumLabel, s.NumUnit["size"])
		for _, loc := range s.Location {
			for _, l := range loc.Line {
				if byStack {
					key += fmt.Sprintf(" %#x %s %s:%d:%d", loc.Address, l.Function.Name, l.Function.Filename, l.Function.StartLine, l.Line)
				}
			}
		}
		for i, v := range s.Value {
			sums[p.SampleType[i].Type+key] += v
		}
	}
	return sums
}

// pad inserts blank lines and comments between lines.
func pad(text string, r *rand.Rand) string {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	s.Init(file, []byte(text), nil, 0)
	fillers := []string{"\n", "\n\n\n", "// f(x) {\n", "/* }\nfunc g() { \" */\n"}
	var out strings.Builder
	from, line := 0, 0
	for pos, tok, _ := s.Scan(); tok != token.EOF; pos, tok, _ = s.Scan() {
		at := file.PositionFor(pos, false)
		if at.Line > line && tok != token.SEMICOLON && r.IntN(3) == 0 {
			start := at.Offset - at.Column + 1
			out.WriteString(text[from:start] + fillers[r.IntN(len(fillers))])
			from = start
		}
		line = at.Line
	}
	return out.String() + text[from:]
}

func padded(t *testing.T, dir string, r *rand.Rand) string {
	dir = scenario.Copy(t, dir)
	scenario.Rewrite(t, dir, func(_, text string) string { return pad(text, r) })
	return dir
}

func TestNothingIsLost(t *testing.T) {
	forSeeds(t, 3, func(t *testing.T, pair scenario.Pair, r *rand.Rand) {
		stale, dir := scramble(pair.Profile(t, "old"), r), padded(t, pair.Path("new"), r)
		workspace := new(bridge.Workspace)
		out, _ := refresh(t, stale, bridge.Options{Dir: dir, Workspace: workspace, Old: []string{pair.Path("old"), "none"}[r.IntN(2)]})
		same(t, "totals", totals(stale, false), totals(out, false))

		parts := recording.Open(out, recording.ReadState(out))
		if len(parts) != 1 {
			t.Fatalf("the file holds %d recordings, want 1", len(parts))
		}
		same(t, "the recording", totals(stale, true), totals(parts[0].Profile, true))

		for _, old := range []string{"", "."} {
			again, report := refresh(t, out, bridge.Options{Dir: dir, Workspace: workspace, Old: old})
			if report.Changed || !bytes.Equal(encode(t, again), encode(t, out)) {
				t.Errorf("a second refresh with Old=%q changed the profile", old)
			}
		}

		back, _ := refresh(t, out, bridge.Options{Dir: scenario.Copy(t, pair.Path("old"))})
		same(t, "after a revert", own(edges.Of(stale)), own(edges.Of(back)))
	})
}

// own returns the edges whose callers are not in the runtime, whose lines
// depend on the toolchain that runs the tests.
func own(w edges.Weights) edges.Weights {
	maps.DeleteFunc(w, func(e edges.Edge, _ int64) bool { return strings.HasPrefix(e.Caller, "runtime.") })
	return w
}

// ranked lists the edges with their weights, in order and without their offsets.
func ranked(w edges.Weights) []string {
	order := w.Sorted()
	slices.SortStableFunc(order, func(a, b edges.Edge) int { return a.Offset - b.Offset })
	var lines []string
	seen := map[string]int{}
	for _, e := range order {
		key := e.Caller + " " + e.Callee
		seen[key]++
		lines = append(lines, fmt.Sprint(key, " #", seen[key], " ", w[e]))
	}
	slices.Sort(lines)
	return lines
}

func TestCommentsLoseNoEdge(t *testing.T) {
	forSeeds(t, 3, func(t *testing.T, pair scenario.Pair, r *rand.Rand) {
		stale, dir := pair.Profile(t, "old"), padded(t, pair.Path("old"), r)
		out, report := refresh(t, stale, bridge.Options{Dir: dir, Old: pair.Path("old")})
		same(t, "edges", ranked(own(edges.Of(stale))), ranked(own(edges.Of(out))))
		same(t, "parked edges", edges.Weights{}, own(recording.Parked(out)))
		if report.Before == 100 || report.Hot.Guessed > 0 {
			t.Errorf("%.1f%% fitted before and %d is guessed; want some stale and none guessed", report.Before, report.Hot.Guessed)
		}
	})
}

func TestSameBytesOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, pair := range pairs {
		var first []byte
		for _, cores := range []int{1, 2, 16} {
			runtime.GOMAXPROCS(cores)
			// Nor may the place of the checkout show.
			out, _ := refresh(t, pair.Profile(t, "old"), bridge.Options{Dir: scenario.Copy(t, pair.Path("new")), Old: pair.Path("old")})
			if data := encode(t, out); first == nil {
				first = data
			} else if !bytes.Equal(first, data) {
				t.Errorf("%s: the output on %d cores differs from that on one", pair, cores)
			}
		}
	}
}

// branches is a program whose hot function has the given cases.
func branches(cases []string) string {
	return `
-- go.mod --
module example.com/branches
go 1.26
-- main.go --
package main

var sink *string

//go:noinline
func work(n int) int { sink = new(string); return n }

//go:noinline
func route(v any) int {
	switch v := v.(type) {
` + strings.Join(cases, "") + `	}
	return 0
}

func main() {
	for i := range 30 {
		route(uint8(i))
	}
	for range 7 {
		route("x")
	}
}
`
}

func TestBlocks(t *testing.T) {
	t.Parallel()
	cases := []string{
		"\tcase string:\n\t\treturn work(len(v))\n",
		"\tcase uint8:\n\t\treturn work(int(v) * 3)\n",
		"\tcase []int:\n\t\treturn work(v[0] - 1)\n",
		"\tcase float64:\n\t\treturn work(int(v / 2))\n",
	}
	samples := []int64{14, 60, 0, 0} // each call is sampled in work and in route
	old := scenario.Extract(t, branches(cases))
	recorded, err := scenario.Record(old, nil)
	scenario.Must(t, err)

	labels := map[int]string{}
	r := rand.New(rand.NewPCG(1, 1))
	for _, order := range [][]int{{0, 1, 2, 3}, r.Perm(4), r.Perm(4), {3, 2, 1, 0}} {
		var reordered []string
		for _, i := range order {
			reordered = append(reordered, cases[i])
		}
		_, report := refresh(t, recorded, bridge.Options{Dir: scenario.Extract(t, branches(reordered)), Old: old, Detail: true})
		at := slices.IndexFunc(report.Functions, func(f bridge.Function) bool { return f.Name == "main.route" })
		if at < 0 || report.Functions[at].New == nil {
			t.Fatalf("order %v: the report has no code for main.route: %+v", order, report.Functions)
		}
		blocks := report.Functions[at].New.Blocks
		for place, i := range order {
			k := slices.IndexFunc(blocks, func(b bridge.Block) bool { return slices.Contains(b.Offsets, 3+2*place) })
			if k < 0 {
				t.Fatalf("order %v: case %d is in no block of %+v", order, i, blocks)
			}
			if labels[i] == "" {
				labels[i] = blocks[k].Label
			}
			if b := blocks[k]; b.Label != labels[i] || b.Samples != samples[i] {
				t.Errorf("order %v: case %d is block %s with %d samples, want %s with %d", order, i, b.Label, b.Samples, labels[i], samples[i])
			}
		}
	}
	if distinct := slices.Compact(slices.Sorted(maps.Values(labels))); len(distinct) != len(cases) {
		t.Errorf("the cases have the labels %v, want one each", labels)
	}
}

// Less evidence places some calls differently, which is no reason to rewrite a
// file whose calls have not moved.
func TestUnrelatedEditKeepsTheBetterMatch(t *testing.T) {
	t.Parallel()
	program := func(body string) string {
		return scenario.Extract(t, branches([]string{"\tcase uint8:\n" + body}))
	}
	const cold, hot = "\t\tif v > 99 {\n\t\t\twork(1)\n\t\t}\n", "\t\twork(int(v))\n"
	old, dir := program(cold+hot), program(hot+cold)
	good, _ := refresh(t, record(t, old), bridge.Options{Dir: dir, Old: old})

	scenario.Replace(t, dir, "var sink *string", "var sink *string\n\nfunc unrelated() {}")
	worse, _ := refresh(t, record(t, old), bridge.Options{Dir: dir, Old: "none"})
	if slices.Equal(scenario.Calls(worse), scenario.Calls(good)) {
		t.Fatal("the profile alone is as good as the old source here")
	}
	if out, report := refresh(t, good, bridge.Options{Dir: dir, Old: "none"}); report.Changed || report.Stale > 0 {
		t.Errorf("got %q with %.1f%% stale, want %q kept", scenario.Calls(out), report.Stale, scenario.Calls(good))
	}
}

func TestEditedTypeAloneRenamesShapes(t *testing.T) {
	t.Parallel()
	dir := scenario.Copy(t, scenario.Moves.Path("old"))
	stamped, _ := refresh(t, scenario.Moves.Profile(t, "old"), bridge.Options{Dir: dir})
	scenario.Replace(t, dir, "\tcell int", "\tcell, depth int")
	out, _ := refresh(t, stamped, bridge.Options{Dir: dir})
	want := scenario.Calls(stamped)
	for i := range want {
		want[i] = strings.ReplaceAll(want[i], "main.cell int", "main.cell int; main.depth int")
	}
	same(t, "calls", want, scenario.Calls(out))
}
