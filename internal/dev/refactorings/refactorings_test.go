package refactorings

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
)

var (
	rounds = flag.Int("rounds", 6, "how many libraries to refactor, about ten cases each")
	seed   = flag.Uint64("seed", 1, "the seed of the first round")
	keep   = flag.String("keep", "", "a `folder` in which to leave each round's versions and profile, under its seed")
)

// libraries import only public packages, so they type-check anywhere.
var libraries = []string{
	"text/template/parse", "regexp/syntax", "go/scanner", "compress/flate", "text/tabwriter", "image/png",
	"go/doc/comment", "encoding/asn1", "go/constant", "debug/gosym", "text/scanner", "image/gif", "index/suffixarray",
}

// A trial is one refactoring or decoy, known by the mark of its function.
type trial struct {
	kind     string
	function mark
}

// fullRun is how many refactorings it takes to measure precision to a point.
const fullRun = 500

type outcome struct{ right, wrong, missed int }

func (o *outcome) add(other outcome) {
	o.right, o.wrong, o.missed = o.right+other.right, o.wrong+other.wrong, o.missed+other.missed
}

// results holds what the rounds have shown.
type results struct {
	trials map[string]*outcome // by kind

	// These are about all that is graded adjusted, in a trial or not.
	functions, calls outcome
}

func (o outcome) precision() float64 { return float64(o.right) / float64(o.right+o.wrong) }

func TestRefactorings(t *testing.T) {
	all := &results{trials: map[string]*outcome{}}
	for i := range uint64(*rounds) {
		round(t, *seed+i, all)
	}
	var real, decoy outcome
	for _, kind := range slices.Sorted(maps.Keys(all.trials)) {
		o := all.trials[kind]
		t.Logf("%-32s %4d right %3d wrong %3d missed", kind, o.right, o.wrong, o.missed)
		if strings.HasPrefix(kind, "decoy") {
			decoy.add(*o)
		} else {
			real.add(*o)
		}
	}
	cases := real.right + real.wrong + real.missed
	t.Logf("%d refactorings and %d decoys; %d functions and %d calls are graded adjusted",
		cases, decoy.right+decoy.wrong, all.functions.right+all.functions.wrong, all.calls.right+all.calls.wrong)
	for _, figure := range []struct {
		name string
		got  float64
		// In a quick run each case is worth about a point, and GOROOT differs between releases.
		full, quick float64
	}{
		{"precision", outcome{right: real.right, wrong: real.wrong + decoy.wrong}.precision(), 0.99, 0.95},
		{"recall", float64(real.right) / float64(cases), 0.95, 0.85},
		{"precision of adjusted functions", all.functions.precision(), 0.995, 0.98},
		{"precision of adjusted calls", all.calls.precision(), 0.995, 0.98},
	} {
		want := figure.full
		if cases < fullRun {
			want = figure.quick
		}
		t.Logf("%s: %.2f%%", figure.name, 100*figure.got)
		if figure.got < want || math.IsNaN(figure.got) {
			t.Errorf("%s is %.4f, want at least %.3f", figure.name, figure.got, want)
		}
	}
}

// A change is a library before and after many refactorings.
type change struct {
	before, after *code
	backward      bool // after is the old version
	trials        []trial
	used          map[mark]bool
}

func (ch *change) plant(d decoy, r *rand.Rand) {
	old, today := &ch.before, &ch.after
	if ch.backward {
		old, today = today, old
	}
	p := d.plant(*old, *today, r)
	was, is := (*old).apply(p.old), (*today).apply(p.today)
	if p.gone == 0 || was == nil || is == nil {
		return
	}
	*old, *today = was, is
	for _, m := range p.involved {
		ch.used[m] = true
	}
	ch.trials = append(ch.trials, trial{d.name, p.gone})
}

func (ch *change) refactor(re refactoring, r *rand.Rand) {
	next, m := attempt(ch.after, re, ch.used, r)
	if next == nil {
		return
	}
	kind := re.forward
	if ch.backward {
		kind = re.backward
	}
	ch.after, ch.used[m] = next, true
	ch.trials = append(ch.trials, trial{kind, m})
}

// perRound is how many refactorings are tried on one library. Most of them meet another.
const perRound = 12

// mainEvery says in how many rounds the old version is package main, and not a library.
const mainEvery = 6

// round refactors one library in many places at once and judges the refresh.
func round(t *testing.T, seed uint64, all *results) {
	r := rand.New(rand.NewPCG(seed, 0))
	library := libraries[seed%uint64(len(libraries))]
	original := load(t, library, extra(r))
	ch := &change{before: original, after: original, backward: seed%2 == 0, used: map[mark]bool{}}
	for _, d := range decoys {
		ch.plant(d, r)
	}
	for _, i := range r.Perm(len(refactorings))[:perRound] {
		ch.refactor(refactorings[i], r)
	}
	wasMain := seed%mainEvery == 1
	if wasMain {
		ch.refactor(refactoring{forward: "main turned into a library", suits: ofLibrary, edits: editBody}, r)
	}
	old, today := ch.before, ch.after
	if ch.backward {
		old, today = today, old
	}

	j := &judge{was: old.graph(), is: today.graph()}
	opts := bridge.Options{Dir: today.write(t), Old: old.write(t), Detail: true}
	if wasMain {
		j.was.asMain()
		opts.Old = old.writeAsMain(t)
	}
	var p *profile.Profile
	p, j.sampled = j.was.profile(r)
	if *keep != "" {
		save(t, filepath.Join(*keep, fmt.Sprint(seed)), opts, p)
	}
	var err error
	if _, j.report, err = bridge.Refresh(t.Context(), p, opts); err != nil {
		t.Fatalf("seed %d, %s: %v", seed, library, err)
	}
	log := func(kind, why string) {
		t.Logf("seed %d, %s, %s: %s", seed, library, kind, strings.ReplaceAll(why, libPath+".", ""))
	}
	for _, tr := range ch.trials {
		o, why := j.trial(tr)
		if why != "" {
			log(tr.kind, why)
		}
		if all.trials[tr.kind] == nil {
			all.trials[tr.kind] = &outcome{}
		}
		all.trials[tr.kind].add(o)
	}
	for _, why := range j.adjusted(all) {
		log("graded adjusted", why)
	}
}

// save leaves what it takes to repeat a round by hand.
func save(t *testing.T, dir string, opts bridge.Options, p *profile.Profile) {
	var encoded bytes.Buffer
	err := errors.Join(
		os.CopyFS(filepath.Join(dir, "old"), os.DirFS(opts.Old)),
		os.CopyFS(filepath.Join(dir, "new"), os.DirFS(opts.Dir)),
		p.Write(&encoded),
		os.WriteFile(filepath.Join(dir, "old.pprof"), encoded.Bytes(), 0o666),
	)
	if err != nil {
		t.Fatal(err)
	}
}

// attempt applies a refactoring to some function that it suits, and half of
// the time edits that function's body too.
func attempt(c *code, re refactoring, used map[mark]bool, r *rand.Rand) (*code, mark) {
	const maxTries = 12
	tries := 0
	for _, i := range r.Perm(len(c.funcs)) {
		fn := c.funcs[i]
		m := c.markAt(fn.Body.Lbrace)
		if m == 0 || used[m] || !re.suits(c, fn) {
			continue
		}
		edits := re.edits(c, fn, r)
		if edits == nil {
			continue
		}
		if next := c.apply(edits); next != nil {
			return edited(next, next.marked(m), r), m
		}
		if tries++; tries == maxTries {
			break
		}
	}
	return nil, 0
}

func edited(c *code, fn *ast.FuncDecl, r *rand.Rand) *code {
	if fn != nil && r.IntN(2) == 0 {
		if next := c.apply(editBody(c, fn, r)); next != nil {
			return next
		}
	}
	return c
}
