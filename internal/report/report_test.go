package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/check"
	"github.com/pgorefresh/pgorefresh/internal/store"
	"github.com/pgorefresh/pgorefresh/internal/verify"
	"github.com/pgorefresh/pgorefresh/match"
)

// sample returns a result with every part filled in. Each string that could
// come from outside goes through text.
func sample(text func(string) string) Result {
	from, to := text("x.org/lib/v2.parse_all"), text("x.org/lib/v3.(*Parser).ParseAll")
	code := func(own, other string) *bridge.Code {
		return &bridge.Code{
			File: text("lib/parse.go"), Start: 10, Text: []string{text("func f() {"), "\t" + text("next()"), "}"},
			Lines: []bridge.Line{{Offset: 1, Samples: 40}},
			Blocks: []bridge.Block{
				{Label: "b0", Succs: []string{own}, Offsets: []int{0}, Match: "b0"},
				{Label: own, Succs: []string{own}, Offsets: []int{1}, Samples: 40, Match: other},
			},
			Machine: []bridge.MachineBlock{{Label: "m0", Instructions: []bridge.Instruction{{Address: 0x40, Text: text("CALL x.org/lib.next(SB)"), Offset: 1, Samples: 40}}}},
		}
	}
	hot := bridge.Weights{Precise: 40, Adjusted: 30, Guessed: 20, Unmatched: 10, Unchecked: 25}
	return Result{Result: store.Result{
		Inputs: []string{text("default.pgo")}, Output: text("default.pgo"), Written: true, InPlace: true,
		Report: &bridge.Report{
			Version: 1, Package: text("x.org/app"), Changed: true, Why: bridge.WhyCalls, Before: 40, After: 90, Stale: 50, Lost: 10, Hot: hot,
			Optimized: bridge.Optimized{Before: bridge.ByOrigin{Standard: 4}, After: bridge.ByOrigin{Own: 2, Dependencies: 3, Standard: 4}, Gained: bridge.ByOrigin{Own: 2, Dependencies: 3}, Left: 1},
			Plan: []bridge.PlannedCall{{
				Chain: []bridge.Step{step(to, 1, text("main.Next"))}, Decision: bridge.Left, Reason: bridge.LeftDefer, Benefit: 0.5, OwnCallee: true,
			}},
			Inferred: bridge.Inferred{Flow: 7},
			Recorded: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), Refreshes: 2, Warnings: []*bridge.Error{{Err: errors.New(text("a doubt"))}},
			Sources: []bridge.Source{{Kind: bridge.FromDir, Name: text("../old"), Functions: 2}},
			Modules: []bridge.Module{{Path: text("x.org/lib/v3"), Before: 40, After: 90, Hot: hot}},
			Renames: []bridge.Rename{{Old: from, New: to, Reason: match.NearName, Quality: match.Adjusted, Weight: 30}},
			Losses:  []bridge.Loss{{Caller: text("main.gone"), Callee: to, Cause: bridge.CallerGone, Weight: 10}},
			Functions: []bridge.Function{{
				Name: from, Source: bridge.FromDir, Quality: match.Adjusted, Reason: match.NearName, Samples: 40, Weight: bridge.Weights{Adjusted: 30},
				Match: &bridge.Candidate{Name: to, Score: 0.9, Body: 1, Near: 0.8, Graph: -1}, RunnerUp: &bridge.Candidate{Name: text("main.other"), Score: 0.2},
				Calls: []bridge.Call{{Offset: 1, Callee: text("main.next"), Samples: 40, Weight: 30, Quality: match.Adjusted, Path: []bridge.Site{{Caller: to, Offset: 3, Callee: text("main.Next")}}}},
				Old:   code("b1", "b2"), New: code("b2", "b1"),
			}, {Name: text("main.gone"), Source: bridge.FromProfile, Samples: 50, Weight: bridge.Weights{Unmatched: 10}}},
		},
	}}
}

func step(caller string, offset int, callee string) bridge.Step {
	return bridge.Step{Site: bridge.Site{Caller: caller, Offset: offset, Callee: callee}, File: "lib/parse.go", Line: 10 + offset}
}

func verified(text func(string) string) Result {
	r := sample(text)
	r.Written, r.Output = false, ""
	r.Verify = &verify.Result{
		Refreshed: verify.Counts{Inlinings: 1},
		Gained:    []verify.Change{{Kind: "inline", File: text("./main.go"), Line: 7, Caller: text("main.f"), Callee: text("main.g"), Weight: 30}},
		Size:      &verify.Size{Before: 2000, After: 2050},
		Frames:    []verify.Frame{{Function: text("main.f"), Size: verify.Size{Before: 24, After: 136}}},
	}
	return r
}

const hostile = "::error::</script><script>alert(1)</script>|`\x1b[2J\n::warning::\r##[error]\u202e\u009b\xff"

func attack(s string) string { return hostile + s + hostile }

func printed(p Printer, do func(Printer)) string {
	var b strings.Builder
	p.W = &b
	do(p)
	return b.String()
}

func written(t testing.TB, write func(io.Writer, []Result) error, results ...Result) string {
	var b strings.Builder
	if err := write(&b, results); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func asMarkdown(w io.Writer, results []Result) error { return Markdown(w, nil, results, nil) }

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestSummary(t *testing.T) {
	const want = `x.org/app: the compiler will now inline or devirtualize 9 hot calls (2 in your module), up from 4
  gained    5 calls: 2 in your module, 3 in dependencies, 0 in the standard library
  quality   40.0% of the profile matched today's code, 90.0% does now (40.0% precise, 30.0% adjusted, 20.0% guessed)
  unchecked 20.0% of the profile is in code outside this build, such as C, tests or another platform's; it stays as it is
  lost      10.0% of the profile: main.gone -> lib.(*Parser).ParseAll (the caller is gone)
wrote default.pgo: calls have moved in the code
next: commit it; go build uses it, and "pgorefresh bench" measures the CPU time that it saves
`
	if diff := cmp.Diff(want, printed(Printer{}, func(p Printer) { p.Summary(sample(unquoted)) })); diff != "" {
		t.Error(diff)
	}
	colored := printed(Printer{Color: true}, func(p Printer) { p.Summary(sample(unquoted)) })
	if contains(t, colored, "\x1b[32m5 calls: "); ourColors.ReplaceAllString(colored, "") != want {
		t.Errorf("colour changes the text:\n%s", colored)
	}
	contains(t, printed(Printer{Verbose: true}, func(p Printer) { p.Summary(verified(unquoted)) }),
		"x.org/lib/v2.parse_all => x.org/lib/v3.(*Parser).ParseAll", "40.0%  90.0%  x.org/lib/v3", "30  inline  ./main.go:7  main.f -> main.g")
}

var ourColors = regexp.MustCompile(`\x1b\[\d+m`)

// TestOutcomes checks that every form gives the same verdict and advice.
func TestOutcomes(t *testing.T) {
	now := time.Date(2026, 1, 11, 0, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		want   []string
		change func(*Result)
	}{
		{[]string{"is left alone (-n)"}, func(r *Result) {}},
		{[]string{"is up to date"}, func(r *Result) { r.Changed = false }},
		{[]string{"has no samples"}, func(r *Result) { r.Report = &bridge.Report{Before: 100, After: 100} }},
		{[]string{"ecord a new profile", "45.0%"}, func(r *Result) { r.After, r.Lost = 55, 45 }},
		{[]string{"within the limits", "un pgorefresh and commit the result", "2026-01-01 (10 days ago), refreshed 2 times"}, func(r *Result) {
			r.Check = check.Judge(r.Report, nil, check.Limits{Stale: 50, Lost: 30, Decay: 100}, now)
		}},
		{[]string{"too stale: run pgorefresh"}, func(r *Result) { r.Check = check.Judge(r.Report, nil, check.DefaultLimits, now) }},
		{[]string{"lost too much", "ecord a new profile"}, func(r *Result) {
			r.Check = check.Judge(r.Report, nil, check.Limits{Stale: 50, Lost: 5, Decay: 100}, now)
		}},
		{[]string{"lacks too much of its plan", "55.6%"}, func(r *Result) {
			r.Check = check.Judge(r.Report, nil, check.Limits{Stale: 50, Lost: 30, Decay: 50}, now)
		}},
		{[]string{"othing could be checked"}, func(r *Result) { r.Hot = bridge.Weights{Unchecked: 9} }},
		{[]string{"1 PGO inlining and 0 devirtualizations", "main.go:7"}, func(r *Result) { *r = verified(unquoted) }},
	} {
		r := sample(unquoted)
		r.Written = false
		test.change(&r)
		for _, text := range []string{printed(Printer{}, func(p Printer) { p.Summary(r) }), written(t, asMarkdown, r), written(t, HTML, r)} {
			contains(t, text, test.want...)
			if strings.Contains(text, "ecord a new") && !slices.Contains(test.want, "ecord a new profile") {
				t.Errorf("needless advice in:\n%s", text)
			}
		}
	}
}

// withChain gives a function n blocks in a row, of which only the last has samples.
func withChain(f bridge.Function, n int) bridge.Function {
	f.Old, f.New = &bridge.Code{}, nil
	for i := range n {
		f.Old.Blocks = append(f.Old.Blocks, bridge.Block{Label: fmt.Sprint("c", i), Succs: []string{fmt.Sprint("c", min(i+1, n-1))}})
	}
	f.Old.Blocks[n-1].Samples = 5
	return f
}

func TestExplain(t *testing.T) {
	f := sample(unquoted).Functions[0]
	explain := func(verbose bool, functions ...bridge.Function) string {
		return printed(Printer{Verbose: verbose}, func(p Printer) { p.Explain(Result{Result: store.Result{Report: &bridge.Report{Functions: functions}}}) })
	}
	contains(t, strings.Join(strings.Fields(explain(false, f)), " "),
		"match x.org/lib/v3.(*Parser).ParseAll", "(edit-distance)", "score 0.90, body 1.00, name 0.80 runner-up main.other",
		"40 30 adjusted +1 main.next => +3 main.Next", "b1 +1 40 b2 +1 40", "40 0x40 CALL lib.next(SB) +1 next()")
	r := sample(unquoted)
	contains(t, printed(Printer{}, func(p Printer) { p.Explain(r) }), "~0.50%  main.Next at parse.go:11  not inlined: the callee has a defer statement")
	contains(t, printed(Printer{}, func(p Printer) { p.Remedies(r) }), "1 more hot call", "lib/parse.go:11", "replace the callee's defer")
	contains(t, explain(false, withChain(f, 500)), "c499", "499 blocks without samples")
	contains(t, explain(true, withChain(f, 500)), "c250")
	contains(t, explain(false, f, f, f, f), "4 sampled functions", "lib.parse_all => lib.(*Parser).ParseAll")
}

func TestLargeGraphKeepsSampledNeighbourhood(t *testing.T) {
	got := graph(withChain(bridge.Function{}, 500).Old.Blocks)
	want := []node{
		{Label: "c0", Succs: []int{1}},
		{Label: "c1", Succs: []int{4}},
		{Label: "c498", Succs: []int{3}},
		{Label: "c499", Succs: []int{3}, Samples: 5},
		{Label: "496 more", LeftOut: 496, Succs: []int{2}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestShort(t *testing.T) {
	for name, want := range map[string]string{
		"gopkg.in/yaml%2ev3.(*parser).parse":                     "yaml.(*parser).parse",
		"a.org/b/v2.F[go.shape.int].func1":                       "b.F[int].func1",
		"a.org/b.(*T[go.shape.struct { X a.org/c.Y; Z int }]).M": "b.(*T[...]).M",
		"gcWriteBarrier": "gcWriteBarrier",
	} {
		if got := short(name); got != want {
			t.Errorf("short(%q) = %q, want %q", name, got, want)
		}
	}
}

func inert(t *testing.T, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		unprintable := func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }
		if strings.HasPrefix(line, "::") || strings.Contains(line, "##[") || strings.ContainsFunc(line, unprintable) {
			t.Errorf("a terminal or a CI runner would act on %q", line)
		}
	}
}

func TestHostileNames(t *testing.T) {
	r := verified(attack)
	const literal = ":error::</script><script>alert(1)</script>|`\\x1b[2J\\n::warning::\\r"
	t.Run("text", func(t *testing.T) {
		for _, p := range []Printer{{}, {Verbose: true}, {Color: true}} {
			for _, do := range []func(Printer){
				func(p Printer) { p.Summary(r) },
				func(p Printer) { p.Explain(r) },
				func(p Printer) { p.Remedies(r) },
				func(p Printer) { p.Row(r, 0) },
				func(p Printer) { p.list(slices.Repeat(r.Functions, 3)) },
			} {
				text := printed(p, do)
				if p.Color {
					text = ourColors.ReplaceAllString(text, "")
				}
				inert(t, text)
				contains(t, text, literal)
			}
		}
	})
	t.Run("markdown", func(t *testing.T) {
		text := written(t, asMarkdown, r)
		inert(t, text)
		contains(t, html.UnescapeString(text), literal)
		markup := func(text string) string {
			return regexp.MustCompile("<code>(&#\\d+;|[\\w ])*</code>|`[^`|<\n]*`").ReplaceAllString(text, "NAME")
		}
		if diff := cmp.Diff(markup(written(t, asMarkdown, verified(unquoted))), markup(text)); diff != "" {
			t.Errorf("names change the markup:\n%s", diff)
		}
	})
	t.Run("html", func(t *testing.T) {
		text := written(t, HTML, r)
		contains(t, html.UnescapeString(text), literal)
		if got, want := strings.Count(text, "<"), strings.Count(written(t, HTML, verified(unquoted)), "<"); got != want {
			t.Errorf("the page has %d tags, and %d with harmless names", got, want)
		}
		if strings.ContainsAny(text, "\x1b\u202e\u009b") {
			t.Error("the page has a control character")
		}
	})
	t.Run("json", func(t *testing.T) {
		var b strings.Builder
		var back Result
		if err := JSON(&b, r); err != nil {
			t.Fatal(err)
		}
		inert(t, strings.ReplaceAll(b.String(), "\ufffd", ""))
		if err := json.Unmarshal([]byte(b.String()), &back); err != nil || back.Package != strings.ToValidUTF8(r.Package, "\ufffd") {
			t.Errorf("the name decodes to %q, %v", back.Package, err)
		}
	})
}

func TestStatus(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b strings.Builder
		s := NewStatus(&b, func() int { return 30 })
		after := func(d time.Duration, want string) {
			t.Helper()
			time.Sleep(d)
			s.mu.Lock()
			defer s.mu.Unlock()
			if b.String() != want {
				t.Errorf("got %q, want %q", b.String(), want)
			}
			b.Reset()
		}
		s.Set("first")
		s.Clear()
		s.Set("\x1b is a long step")
		after(900*time.Millisecond, "")
		after(200*time.Millisecond, eraseLine+`pgorefresh (1s): \x1b is a lo`)
		s.Clear()
		after(time.Minute, eraseLine)
	})
}

// TestSchemaIsDocumented holds the tables of docs/json.md to the types, both ways.
func TestSchemaIsDocumented(t *testing.T) {
	text, err := os.ReadFile("../../docs/json.md")
	if err != nil {
		t.Fatal(err)
	}
	documented, section := map[string]bool{}, ""
	for line := range strings.Lines(string(text)) {
		if name, ok := strings.CutPrefix(line, "## "); ok {
			section = strings.TrimSpace(name)
		} else if strings.HasPrefix(line, "| `") {
			for field := range strings.SplitSeq(strings.Split(line, "|")[1], ",") {
				documented[section+"."+strings.Trim(field, "` ")] = true
			}
		}
	}
	actual := map[string]bool{}
	var walk func(t reflect.Type, section string)
	walk = func(t reflect.Type, section string) {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct || t == reflect.TypeFor[time.Time]() {
			return
		}
		if t == reflect.TypeFor[bridge.Error]() { // It is a string in JSON.
			return
		}
		if t == reflect.TypeFor[verify.Result]() {
			section = "Verify"
		} else if section == "" {
			section = t.Name()
		}
		for field := range t.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Anonymous {
				walk(field.Type, section)
			} else if name != "-" && field.IsExported() {
				actual[section+"."+name] = true
				walk(field.Type, "")
			}
		}
	}
	walk(reflect.TypeFor[Result](), "")
	walk(reflect.TypeFor[FileDiff](), "")
	if diff := cmp.Diff(actual, documented); diff != "" {
		t.Errorf("fields (-in the types +in the docs):\n%s", diff)
	}
}
