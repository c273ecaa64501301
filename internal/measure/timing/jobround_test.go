package timing

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
)

// TestMain lets the test binary stand in for a workload, whose argument says what it does.
func TestMain(m *testing.M) {
	if os.Getenv("TIMING_TEST_JOB") == "" {
		os.Exit(m.Run())
	}
	switch os.Args[1] {
	case "cores":
		fmt.Println("on", runtime.NumCPU())
	case "own name":
		fmt.Println(filepath.Base(os.Args[0]))
	case "lock":
		address := "@" + os.Getenv("TIMING_TEST_JOB") // An abstract socket is no file.
		lock, err := net.Listen("unix", address)
		if err != nil {
			_, _ = net.Dial("unix", address) // If this fails, the test times out.
			os.Exit(1)
		}
		if runtime.NumCPU() == 1 { // It has a copy beside it, and keeps the lock until that has been refused.
			_, _ = lock.Accept()
		}
	case "tidy":
		data, _ := os.ReadFile("notes")
		if os.Remove("notes") != nil || os.WriteFile("notes", append(data, '+'), 0o666) != nil {
			os.Exit(1)
		}
	case "fail":
		fmt.Fprintln(os.Stderr, "out of luck")
		os.Exit(1)
	}
}

// newTestJobRound returns a jobRound of two builds that do as TestMain does with an argument.
func newTestJobRound(t *testing.T, arg string) jobRound {
	t.Helper()
	cores := workload.Cores()
	if len(cores) < 2 {
		t.Skip("needs a system that can pin a process to one of several cores")
	}
	t.Setenv("TIMING_TEST_JOB", fmt.Sprint("timing-test-", os.Getpid()))
	self, err := os.Executable()
	scenario.Must(t, err)
	other := filepath.Join(t.TempDir(), "other")
	scenario.Must(t, os.Symlink(self, other))
	return jobRound{
		job:    &job{target: workload.Target{Dir: t.TempDir()}, args: []string{arg}, repeat: 1, alone: workload.Run{Wall: time.Minute}},
		opts:   Options{Limit: time.Minute, Warn: func(warning string) { t.Error(warning) }},
		cores:  cores,
		builds: []*workload.Build{{Name: "without PGO"}, {Name: "with a.pgo"}},
		paths:  []string{self, other},
	}
}

func TestSideBySideSharesOneCore(t *testing.T) {
	r := newTestJobRound(t, "cores")
	r.repeat = 2
	together, err := r.sideBySide(t.Context())
	scenario.Must(t, err)
	inTurns, err := r.inTurns(t.Context())
	scenario.Must(t, err)
	for i := range r.builds {
		if together[i].output != "on 1" || together[i].work != 2 || inTurns[i].output != fmt.Sprint("on ", len(r.cores)) {
			t.Errorf("build %d: side by side %+v, and in turns %+v", i, together[i], inTurns[i])
		}
	}
}

func TestClashingBuildsTakeTurns(t *testing.T) {
	r := newTestJobRound(t, "lock")
	var warnings []string
	r.opts.Warn = func(warning string) { warnings = append(warnings, warning) }
	if costs, err := r.run(t.Context()); err != nil || len(costs) != 2 || r.turns != Clash {
		t.Errorf("got %v, %v and the reason %q, want two costs after a clash", costs, err, r.turns)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "failed (exit status 1); they take turns") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestBuildsThatWriteTakeTurns(t *testing.T) {
	r := newTestJobRound(t, "tidy")
	notes := filepath.Join(r.target.Dir, "notes")
	scenario.Must(t, os.WriteFile(notes, []byte("kept"), 0o666))
	_, err := r.run(t.Context())
	scenario.Must(t, err)
	// Only the two runs in turns have changed the file.
	if data, _ := os.ReadFile(notes); string(data) != "kept++" || r.turns != MayWrite {
		t.Errorf("the file holds %q, and the reason is %q", data, r.turns)
	}
}

func TestJobRoundErrors(t *testing.T) {
	r := newTestJobRound(t, "fail")
	if _, err := r.run(t.Context()); err == nil || !strings.Contains(err.Error(), "the program, built with") || !strings.Contains(err.Error(), "out of luck") {
		t.Errorf("a program that fails gives %v", err)
	}
	r = newTestJobRound(t, "own name")
	r.opts.SameOutput = true
	if _, err := r.run(t.Context()); err == nil || !strings.Contains(err.Error(), `with a.pgo printed "other", but the build without PGO`) {
		t.Errorf("another output gives %v", err)
	}
	r.paths[1] += ".missing"
	if _, err := r.run(t.Context()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing executable gives %v", err)
	}
	r.leastCPU = 5 * ms
	if _, err := r.costs([]usage{{cpu: 9 * ms, work: 1}, {cpu: 2 * ms, work: 1}}); !errors.Is(err, ErrTooShort) {
		t.Errorf("too little CPU time gives %v", err)
	}
}

const ms = time.Millisecond

func TestCostIsPerIteration(t *testing.T) {
	for want, results := range map[int][]workload.Result{1: {{Iterations: 4}, {Iterations: 5}}, 4: {{Iterations: 4}}} {
		if got := workOf(workload.Run{Results: results}); got != want {
			t.Errorf("the results %v count as %d, want %d", results, got, want)
		}
	}
	got, err := jobRound{job: &job{}}.costs([]usage{{cpu: 1000, work: 4}, {cpu: 2000, work: 10}})
	if want := []float64{250, 200}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}

func TestEndedEarly(t *testing.T) {
	if endedEarly([]usage{{cpu: 900 * ms}, {cpu: 800 * ms}}) || !endedEarly([]usage{{cpu: 900 * ms}, {cpu: 3 * ms}}) {
		t.Error("a build that leaves the work to its copy is not told from one that is a little faster")
	}
}

// The first run is made up, so that no time is compared that the machine decides.
func TestStalledFirstRunIsNoFixedTime(t *testing.T) {
	r := newTestJobRound(t, "cores")
	stalled := workload.Run{CPU: time.Hour, Wall: 200 * ms}
	scenario.Must(t, checkWorkIsFixed(t.Context(), workload.Invocation{Path: r.paths[0], Args: r.args, Limit: time.Minute}, stalled))
}

func TestReasonForTurns(t *testing.T) {
	one, several := workload.Run{CPU: 110 * ms, Wall: 100 * ms}, workload.Run{CPU: 380 * ms, Wall: 100 * ms}
	cores := []workload.Core{0}
	for _, test := range []struct {
		alone     workload.Run
		alternate *bool
		cores     []workload.Core
		want      Reason
	}{
		{one, nil, cores, ""},
		{several, nil, cores, SeveralCores},
		{workload.Run{CPU: 90 * ms, Wall: 100 * ms, Threads: 3.9}, nil, cores, SeveralCores},
		{several, new(false), cores, ""},
		{one, new(true), cores, Asked},
		{one, new(false), nil, CannotPin},
	} {
		lab := &Lab{opts: Options{Alternate: test.alternate}, cores: test.cores}
		if got := lab.reasonForTurns(test.alone); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestNextIterations(t *testing.T) {
	for _, each := range []time.Duration{1, 300, 7 * ms, 200 * ms, 3000 * ms} {
		n := 1
		for range 5 {
			n = nextIterations(n, time.Duration(n)*each, coreShare)
		}
		if took := time.Duration(n) * each; took < coreShare/2 || (n > 1 && took > 2*coreShare) {
			t.Errorf("with %v each, %d iterations take %v, want about %v", each, n, took, coreShare)
		}
	}
}
