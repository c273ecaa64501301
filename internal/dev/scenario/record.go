package scenario

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

// recorder is laid over the main package as its last file, so that it renumbers nothing.
const (
	recorderFile = "zz_recorder.go"
	recorder     = `package main

import (
	"os"
	"runtime"
	"runtime/pprof"
)

var recordedMain func()

func init() {
	recordedMain = main
	recordedMain()
	runtime.GC()
	if pprof.Lookup("allocs").WriteTo(os.Stdout, 0) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}
`
)

// Record runs the main package in dir, which must print nothing, and returns a
// CPU profile of it that is the same on every run. The go command gets the
// build flags, and env as its environment unless that is nil.
//
// The runtime supplies the names, lines and inline frames, but in place of a
// timer, every allocation outside the standard library is a sample for each
// Location on its stack. So "sink = new(string)" marks a place as hot, and
// every call on the way there becomes an edge.
func Record(dir string, env []string, flags ...string) (*profile.Profile, error) {
	scratch, err := os.MkdirTemp("", "record")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // nothing is lost with it
	file, overlay, exe := filepath.Join(scratch, recorderFile), filepath.Join(scratch, "overlay.json"), filepath.Join(scratch, "main.exe")
	replace, err := json.Marshal(map[string]map[string]string{"Replace": {recorderFile: file}})
	if err != nil {
		return nil, err
	}
	for name, data := range map[string][]byte{file: []byte(recorder), overlay: replace} {
		if err := os.WriteFile(name, data, 0o666); err != nil {
			return nil, err
		}
	}
	build := exec.Command("go", append([]string{"build", "-pgo=off", "-buildvcs=false", "-ldflags=-s -w", "-overlay", overlay, "-o", exe}, flags...)...)
	build.Dir, build.Env = dir, env
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building %s: %w\n%s", dir, err, out)
	}
	run := exec.Command(exe)
	run.Env, run.Stderr = append(os.Environ(), "GODEBUG=memprofilerate=1"), os.Stderr
	out, err := run.Output()
	if err != nil {
		return nil, fmt.Errorf("running %s: %w", dir, err)
	}
	p, err := profile.ParseData(out)
	if err != nil {
		return nil, fmt.Errorf("the profile of %s: %w", dir, err)
	}
	return asCPU(p), nil
}

func asCPU(p *profile.Profile) *profile.Profile {
	const period = 10_000_000
	p.SampleType = []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}}
	p.PeriodType, p.Period, p.DefaultSampleType = &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}, period, ""
	ends := func(loc *profile.Location) bool {
		if len(loc.Line) == 0 {
			return true
		}
		fn := loc.Line[len(loc.Line)-1].Function
		return strings.HasSuffix(fn.Filename, recorderFile) || strings.HasPrefix(fn.Name, "runtime.")
	}
	allocations := p.Sample
	p.Sample = nil
	for _, s := range allocations {
		stack := s.Location
		if end := slices.IndexFunc(stack, ends); end >= 0 {
			stack = stack[:end]
		}
		if len(stack) == 0 || standard(stack[0].Line[0].Function.Name) {
			continue
		}
		for i := range stack {
			p.Sample = append(p.Sample, &profile.Sample{Location: stack[i:], Value: []int64{s.Value[0], s.Value[0] * period}})
		}
	}
	return p.Compact()
}

func standard(name string) bool {
	return !strings.HasPrefix(name, "main.") && !strings.HasPrefix(name, "example.com/")
}

// Calls returns a profile's edges as sorted lines such as "main.f +2 main.g",
// leaving out the parked ones. A withheld call has an offset far below zero.
func Calls(p *profile.Profile) []string {
	var calls []string
	parked := recording.Parked(p)
	for e, weight := range edges.Of(p) {
		if weight > parked[recording.Revealed(e)] {
			calls = append(calls, fmt.Sprintf("%s %+d %s", e.Caller, e.Offset, e.Callee))
		}
	}
	slices.Sort(calls)
	return calls
}
