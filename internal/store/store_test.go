package store_test

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/diff"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

var seeds = flag.Uint64("seeds", 3, "how many random sequences to run")

const program = `
-- go.mod --
module example.com/app

go 1.26
-- main.go --
package main

func mix(x int) int { return x * 31 }

func work(n int) int {
	return mix(n)
}

func main() {
	work(1)
}
`

// A kind is a kind of input.
type kind int

const (
	good kind = iota
	short
	misdated
	empty
	unrelated
	idle
	kinds
)

func (k kind) admitted() bool { return k < empty }

// newInput returns a profile that differs from every other.
func newInput(k kind, r *rand.Rand) store.Source {
	const day = 24 * time.Hour
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}},
		PeriodType: &profile.ValueType{Type: "cpu", Unit: "nanoseconds"},
		TimeNanos:  time.Now().Add(-time.Duration(r.Int64N(int64(700 * day)))).UnixNano(),
	}
	names, samples := []string{"main.mix", "main.work", "main.main"}, 1000+r.Int64N(9000)
	switch k {
	case short:
		samples = 50 + r.Int64N(100)
	case misdated:
		p.TimeNanos = []int64{time.Now().Add(3650 * day).UnixNano(), -r.Int64()}[r.IntN(2)]
	case empty:
		return store.Unsaved("empty", p)
	case unrelated:
		p.TimeNanos = time.Now().UnixNano() // An old one might fade away before it is looked at.
		names = []string{"example.org/other.lex", "example.org/other.parse", "example.org/other.Serve"}
	case idle:
		names = []string{"runtime.netpoll", "runtime.findRunnable", "runtime.schedule"}
	}
	b := recording.NewBuilder(p)
	s := &profile.Sample{Value: []int64{samples, samples * 1e7}}
	for i, at := range [][2]int64{{3, 3}, {5, 6}, {9, 10}} {
		f := b.Unchanged(recording.Function{Name: names[i], File: "example.com/app/main.go", Start: at[0]})
		s.Location = append(s.Location, b.Location(nil, uint64(i+1), []profile.Line{{Function: f, Line: at[1]}}))
	}
	b.Add(s)
	return store.Unsaved(fmt.Sprint("input of kind ", k), b.Profile)
}

// A project is a repository, with an account of what its profile must hold.
type project struct {
	*testing.T
	dir, home string
	random    *rand.Rand
}

func newProject(t *testing.T, seed uint64) project {
	dir := scenario.Extract(t, program)
	p := project{t, dir, filepath.Join(dir, pgofile.DefaultName), rand.New(rand.NewPCG(seed, 0))}
	p.git("init", "-q", "-b", "main")
	p.commit()
	return p
}

func (p project) git(args ...string) bool {
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}, args...)...)
	cmd.Dir = p.dir
	return cmd.Run() == nil
}

func (p project) commit() {
	if !p.git("add", "-A") || !p.git("commit", "-q", "--allow-empty", "-m", "change") {
		p.Fatal("git cannot commit")
	}
}

func (p project) request() store.Request {
	return store.Request{Home: p.home, Options: bridge.Options{Dir: p.dir}}
}

func (p project) record(in store.Source) store.Request {
	req := p.request()
	req.Inputs, req.Options.Blend = []store.Source{in}, new(bridge.Blend)
	return req
}

func (p project) content() diff.Content {
	data, _ := os.ReadFile(p.home) // A missing file holds nothing.
	c, err := diff.Decode(data)
	scenario.Must(p.T, err)
	return c
}

// run runs requests at the same time. It checks that the file still has all that it had before and all that the
// runs have added, unless one of them says why not. It returns how many have failed.
func (p project) run(before []diff.Content, requests ...store.Request) (failed int) {
	p.Helper()
	results, errs := make([]store.Result, len(requests)), make([]error, len(requests))
	var runs sync.WaitGroup
	for i, req := range requests {
		runs.Go(func() { results[i], errs[i] = store.Update(p.Context(), req) })
	}
	runs.Wait()

	var expected, accounted []bridge.Recording
	changed := map[settings.Key]bool{}
	for i, r := range results {
		if errs[i] != nil {
			p.Log(errs[i])
			failed++
			continue
		}
		expected, accounted = append(expected, r.Recordings...), append(accounted, r.Dropped...)
		for _, s := range r.Settings {
			changed[s.Name] = true
		}
	}
	after := p.content()
	for _, c := range before {
		expected = append(expected, c.Recordings...)
		for key, value := range c.Settings {
			if after.Settings[key] != value && !changed[key] {
				p.Fatalf("the setting %s was %q and is %q, and no run has said why", key, value, after.Settings[key])
			}
		}
	}
	for _, r := range expected {
		if !slices.ContainsFunc(slices.Concat(after.Recordings, accounted), func(x bridge.Recording) bool { return x.ID == r.ID }) {
			p.Fatalf("the recording %+v is gone, and no run has said why", r)
		}
	}
	if slices.ContainsFunc(after.Recordings, func(r bridge.Recording) bool { return r.Time.After(time.Now()) }) {
		p.Fatalf("a recording lies in the future: %+v", after.Recordings)
	}
	return failed
}

// add gives the file some new inputs at once, and checks that just the bad ones are refused.
func (p project) add(n int, blend bool) {
	var requests []store.Request
	bad, before := 0, p.content()
	for range n {
		k := kind(p.random.IntN(int(kinds)))
		req := p.record(newInput(k, p.random))
		if !blend {
			req.Options.Blend, req.Output = nil, []string{"", p.home}[p.random.IntN(2)]
		}
		if !k.admitted() {
			bad++
		}
		requests = append(requests, req)
	}
	if failed := p.run([]diff.Content{before}, requests...); failed != bad {
		p.Fatalf("%d runs have failed, and %d inputs were bad", failed, bad)
	}
	if after := p.content(); bad == n && !slices.Equal(before.Recordings, after.Recordings) {
		p.Fatalf("bad inputs have changed the recordings from %+v to %+v", before.Recordings, after.Recordings)
	}
}

// set changes a random setting.
func (p project) set() {
	req, on := p.request(), p.random.IntN(2) == 0
	switch o := &req.Options; p.random.IntN(6) {
	case 0:
		o.Tags = new(fmt.Sprint("tag", p.random.IntN(9)))
	case 1:
		o.Guess = &on
	case 2:
		o.NoInline = map[string]bool{"main.mix": true}
	case 3:
		o.Blend = &bridge.Blend{HalfLife: time.Duration(30+p.random.IntN(90)) * 24 * time.Hour}
	case 5:
		o.Compact = &on
	case 4:
		req.Retune = map[string]bridge.Choice{"main.work": bridge.InlineFlat}
	}
	p.mustRun([]diff.Content{p.content()}, req)
}

func (p project) mustRun(before []diff.Content, req store.Request) {
	p.Helper()
	if p.run(before, req) > 0 {
		p.FailNow()
	}
}

// editOutside adds samples to the file as "go tool pprof -proto" does, and refreshes it.
func (p project) editOutside() {
	before := p.content()
	held, err := pgofile.Read(p.home)
	scenario.Must(p.T, err)
	merged, err := profile.Merge([]*profile.Profile{held, newInput(good, p.random).Profile})
	scenario.Must(p.T, err)
	scenario.Must(p.T, pgofile.Write(p.home, merged))
	p.mustRun([]diff.Content{before}, p.request())
	if after := p.content(); !maps.Equal(before.Settings, after.Settings) || slices.Equal(before.Recordings, after.Recordings) {
		p.Fatalf("an edit by another tool has led from %+v to %+v", before, after)
	}
}

// merge changes the file on two branches, and joins them.
func (p project) merge(branch string) {
	p.commit()
	var sides []diff.Content
	for _, switchTo := range [][]string{{"-c", branch}, {"main"}} {
		p.git(append([]string{"switch", "-q"}, switchTo...)...)
		p.add(1, p.random.IntN(4) > 0)
		p.set()
		p.commit()
		sides = append(sides, p.content())
	}
	if !p.git("merge", "-q", "--no-edit", branch) {
		p.mustRun(sides, p.request())
	}
	p.commit()
}

func TestNothingIsLostUnasked(t *testing.T) {
	const steps = 10
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			p := newProject(t, seed)
			p.mustRun(nil, p.record(newInput(good, p.random)))
			for step := range steps {
				switch p.random.IntN(7) {
				case 0, 1:
					p.add(1+p.random.IntN(4), true)
				case 2:
					p.add(1+p.random.IntN(2), false)
				case 3:
					p.set()
				case 4:
					p.editOutside()
				case 5:
					p.merge(fmt.Sprint("side", step))
				case 6:
					scenario.Replace(t, p.dir, "\treturn mix(n)", "\n\treturn mix(n)")
					p.mustRun([]diff.Content{p.content()}, p.request())
				}
			}
		})
	}
}

func TestEightAtOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1)
	var requests []store.Request
	for i := range 8 {
		in := newInput(good, p.random)
		in.Profile.TimeNanos = time.Now().Add(-time.Duration(i) * time.Hour).UnixNano()
		requests = append(requests, p.record(in))
	}
	if failed, kept := p.run(nil, requests...), p.content().Recordings; failed > 0 || len(kept) != 8 {
		t.Errorf("%d runs have failed, and the file holds %+v", failed, kept)
	}
}

// Git takes no lock, so what it writes during a refresh must be found before the file is replaced.
func TestWriteWithoutLockIsNoticed(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1)
	pulled, added := newInput(good, p.random), newInput(good, p.random)
	pulled.Profile.TimeNanos = added.Profile.TimeNanos
	req := p.record(added)
	pull := sync.OnceFunc(func() { scenario.Must(t, pgofile.Write(p.home, pulled.Profile)) })
	req.Options.Progress = func(step string) {
		if step == "matching" {
			pull()
		}
	}
	if p.mustRun(nil, req); len(p.content().Recordings) != 2 {
		t.Errorf("the file holds %+v, want both recordings", p.content().Recordings)
	}
}

func TestNearlyIdleRecordingReplacesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1)
	p.mustRun(nil, p.record(newInput(good, p.random)))
	slight := newInput(good, p.random)
	slight.Profile.Sample[0].Value = []int64{9, 9e7}
	req := p.request()
	req.Inputs = []store.Source{slight}
	if p.run([]diff.Content{p.content()}, req) != 1 {
		t.Error("nine samples have replaced thousands")
	}
	req = p.record(slight)
	req.Replace = true
	if p.mustRun([]diff.Content{p.content()}, req); len(p.content().Recordings) != 1 {
		t.Errorf("when that was asked for, the file holds %+v", p.content().Recordings)
	}
}

// inLibrary returns an input whose samples lie under three frames of the standard library.
func inLibrary(k kind, r *rand.Rand) store.Source {
	in := newInput(k, r)
	in.Profile.TimeNanos = time.Now().Add(-time.Hour).UnixNano()
	in.Profile.Sample[0].Value = []int64{7000, 7000e7}
	for _, name := range []string{"sort.Ints", "sort.Sort", "sort.pdqsort"} {
		f := &profile.Function{ID: uint64(len(in.Profile.Function) + 1), Name: name, StartLine: 1}
		loc := &profile.Location{ID: f.ID, Address: f.ID, Line: []profile.Line{{Function: f, Line: 2}}}
		in.Profile.Function, in.Profile.Location = append(in.Profile.Function, f), append(in.Profile.Location, loc)
		in.Profile.Sample[0].Location = slices.Insert(in.Profile.Sample[0].Location, 0, loc)
	}
	return in
}

func TestCompactFileKeepsItsWeight(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1)
	req := p.record(inLibrary(good, p.random))
	req.Options.Compact = new(true)
	p.mustRun(nil, req)
	p.mustRun(nil, p.record(inLibrary(good, p.random)))
	if kept := p.content().Recordings; len(kept) != 2 || math.Abs(kept[0].Share-50) > 2 {
		t.Errorf("the file holds %+v, want equal shares", kept)
	}
}

func TestQuietInstanceAndStandardLibraryAreAdmitted(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1)
	req, standby := p.record(inLibrary(idle, p.random)), newInput(idle, p.random)
	standby.SameRecording = true
	req.Inputs = append(req.Inputs, standby)
	if p.mustRun(nil, req); len(p.content().Recordings) != 1 {
		t.Errorf("the file holds %+v, want one recording of both instances", p.content().Recordings)
	}
}

func TestSettingsOutlastOtherFiles(t *testing.T) {
	t.Parallel()
	p, other := newProject(t, 1), newProject(t, 2)
	req := p.record(newInput(good, p.random))
	req.Options.Tags = new("prod")
	p.mustRun(nil, req)
	want := p.content().Settings

	req = other.record(inLibrary(good, other.random))
	req.Options.Nested = new(false)
	other.mustRun(nil, req)
	added, err := store.Read(other.home)
	scenario.Must(t, err)
	p.mustRun(nil, p.record(added))

	emptied, err := pgofile.Read(p.home)
	scenario.Must(t, err)
	emptied.Sample = nil
	scenario.Must(t, pgofile.Write(p.home, emptied))
	if p.mustRun(nil, p.record(newInput(good, p.random))); !maps.Equal(p.content().Settings, want) {
		t.Errorf("the settings are %v, want %v", p.content().Settings, want)
	}
}

func TestOutputIntoAnotherCommandIsGuarded(t *testing.T) {
	t.Parallel()
	p, other := newProject(t, 1), newProject(t, 2)
	other.mustRun(nil, other.record(newInput(good, other.random)))
	req := p.request()
	req.Inputs, req.Output = []store.Source{newInput(idle, p.random)}, other.home
	if other.run([]diff.Content{other.content()}, req) != 1 {
		t.Error("an idle recording has replaced another command's profile")
	}
	req.Inputs = []store.Source{newInput(misdated, p.random)}
	other.mustRun([]diff.Content{other.content()}, req)
}
