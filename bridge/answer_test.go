package bridge_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

// This file tests that there is one answer, whichever way a refresh takes.

// An answer is all that a refresh decides. The check command judges Stale and Lost.
type answer struct {
	Profile     []byte
	Changed     bool
	Stale, Lost float64
	Hot         bridge.Weights
	Modules     []bridge.Module
	Losses      []bridge.Loss
	Warnings    string
}

func answerOf(t *testing.T, out *profile.Profile, r *bridge.Report) answer {
	return answer{encode(t, out), r.Changed, r.Stale, r.Lost, r.Hot, r.Modules, r.Losses, fmt.Sprint(r.Warnings)}
}

// A project is a folder whose code is edited, and the versions that it has had.
type project struct {
	pair     scenario.Pair
	dir      string
	versions []string
}

// become replaces the project's code with that of another folder.
func (p *project) become(t *testing.T, dir string) {
	p.dir = scenario.Copy(t, dir)
	p.versions = append(p.versions, p.dir)
}

var funcName = regexp.MustCompile(`(?m)^func (?:\(\w+ \*?\w+\) )?([a-z]\w+)\(`)

// edit makes one random change to the project, and describes it.
func (p *project) edit(t *testing.T, r *rand.Rand) string {
	switch r.IntN(6) {
	case 0:
		p.become(t, p.pair.Path("new"))
		return "the next version"
	case 1:
		p.become(t, pick(r, p.versions...))
		return "a revert"
	case 2:
		return "no edit"
	}
	p.become(t, p.dir)
	files, err := filepath.Glob(filepath.Join(p.dir, "*.go"))
	scenario.Must(t, err)
	file := pick(r, files...)
	data, err := os.ReadFile(file)
	scenario.Must(t, err)
	text, names := string(data), funcName.FindAllStringSubmatch(string(data), -1)

	switch choice := r.IntN(3); {
	case choice == 0 && len(names) > 0:
		name := names[r.IntN(len(names))][1]
		if name == "main" {
			return "no edit"
		}
		word, renamed := regexp.MustCompile(`\b`+name+`\(`), fmt.Sprint("step", r.IntN(1000), "(")
		scenario.Rewrite(t, p.dir, func(_, text string) string { return word.ReplaceAllString(text, renamed) })
		return "a rename of " + name
	case choice == 1:
		scenario.Must(t, os.WriteFile(file, []byte(pad(text, r)), 0o666))
		return "new lines in " + filepath.Base(file)
	}
	scenario.Must(t, os.WriteFile(file, fmt.Appendf(data, "\nfunc unused%d() {}\n", r.Int()), 0o666))
	return "an unrelated function"
}

func TestOneAnswer(t *testing.T) {
	const steps = 5
	forSeeds(t, 2, func(t *testing.T, pair scenario.Pair, r *rand.Rand) {
		p := &project{pair: pair}
		p.become(t, pair.Path("old"))
		file := pair.Profile(t, "old")
		var history []string
		for step := range steps {
			history = append(history, p.edit(t, r))
			// Sharing the workspace also shows that a refresh does not depend on those before it.
			opts := bridge.Options{Dir: p.dir, Workspace: new(bridge.Workspace)}
			if r.IntN(4) == 0 {
				opts.Old = pair.Path("old")
			}
			if step == 0 {
				opts.Guess, opts.Nested = new(r.IntN(2) == 0), new(r.IntN(2) == 0)
			}
			file, _ = refreshEveryWay(t, file, opts, history)

			// Right after a refresh nothing is stale, with the same flags or with none.
			history = append(history, "a refresh")
			for _, old := range []string{opts.Old, ""} {
				_, report := refreshEveryWay(t, file, bridge.Options{Dir: p.dir, Old: old, Workspace: opts.Workspace}, history)
				if report.Changed || report.Stale > 0 {
					t.Fatalf("after %q, with Old=%q: changed is %v, and %.1f%% is stale", history, old, report.Changed, report.Stale)
				}
				if old == "" {
					break
				}
			}
		}
	})
}

// refreshEveryWay refreshes a profile with and without details and shortcuts, and
// checks that the answers agree with each other and within themselves.
func refreshEveryWay(t *testing.T, p *profile.Profile, opts bridge.Options, history []string) (*profile.Profile, *bridge.Report) {
	t.Helper()
	out, report := refresh(t, p, opts)
	want := answerOf(t, out, report)
	detailed := opts
	detailed.Detail = true
	for way, opts := range map[string]bridge.Options{"with details": detailed, "without shortcuts": opts.WithoutShortcuts()} {
		other, otherReport := refresh(t, p, opts)
		if diff := cmp.Diff(want, answerOf(t, other, otherReport), cmp.Comparer(bytes.Equal)); diff != "" {
			t.Fatalf("after %q the answer differs %s (-plain +other):\n%s", history, way, diff)
		}
	}
	checkModulesAddUp(t, report)
	return out, report
}

// checkModulesAddUp checks that the rows of a report's modules agree with its headline.
func checkModulesAddUp(t *testing.T, r *bridge.Report) {
	t.Helper()
	var fitting, checked float64
	for _, m := range r.Modules {
		fitting += m.After * float64(m.Hot.Checked())
		checked += float64(m.Hot.Checked())
	}
	if mean := fitting / checked; fmt.Sprintf("%.6f", mean) != fmt.Sprintf("%.6f", r.After) {
		t.Errorf("%.1f%% fits by the headline, and %.1f%% by the modules %+v", r.After, mean, r.Modules)
	}
}

// byOlderMatcher returns a refreshed profile as if an earlier matcher had made it
// with no help: its forced matches are no longer among its settings.
func byOlderMatcher(t *testing.T, p *profile.Profile) *profile.Profile {
	p = p.Copy()
	fields := regexp.MustCompile(`"matcher":\d+,|"renames":\{[^}]*\},`)
	for i, comment := range p.Comments {
		if strings.HasPrefix(comment, "#pgorefresh state") {
			p.Comments[i] = fields.ReplaceAllString(comment, "")
			return p
		}
	}
	t.Fatal("the profile has no state")
	return nil
}

func TestNewerMatcherWithdrawsAMatch(t *testing.T) {
	t.Parallel()
	pair := scenario.Example
	right, _ := refresh(t, pair.Profile(t, "old"), forward(pair))
	if out, report := refresh(t, byOlderMatcher(t, right), forward(pair)); report.Changed {
		t.Errorf("a file whose matches all hold was rewritten to %q", scenario.Calls(out))
	}

	// An unrelated function is called where the deleted one was.
	dir := scenario.Copy(t, pair.Path("old"))
	scenario.Replace(t, dir, "func checksum(", "func unrelated(any) uint32 { return 0 }\n\nfunc _(")
	scenario.Replace(t, dir, "checksum(", "unrelated(")
	opts := bridge.Options{Dir: dir, Old: pair.Path("old")}
	want, _ := refresh(t, pair.Profile(t, "old"), opts)
	opts.Renames = map[string]string{"main.checksum": "main.unrelated"}
	wrong, _ := refresh(t, pair.Profile(t, "old"), opts)
	if calls := strings.Join(scenario.Calls(wrong), "\n"); !strings.Contains(calls, "main.unrelated") {
		t.Fatalf("the wrong match was not made:\n%s", calls)
	}

	got, report := refreshEveryWay(t, byOlderMatcher(t, wrong), bridge.Options{Dir: dir}, nil)
	same(t, "calls", scenario.Calls(want), scenario.Calls(got))
	if !report.Changed || report.After >= 100 {
		t.Errorf("changed is %v and %.1f%% fits; want the match withdrawn", report.Changed, report.After)
	}
}
