package bridge_test

import (
	"fmt"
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
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
)

// fleetProgram calls leaf by way of tiny, which is inlined, and one method through an interface.
const fleetProgram = goMod + `-- main.go --
package main

var sink *string

type stepper interface{ step() }

type walker struct{}

//go:noinline
func (*walker) step() { sink = new(string) }

var current stepper = new(walker)

//go:noinline
func leaf() { sink = new(string) }

func tiny() {
	leaf()
}

//go:noinline
func direct() { sink = new(string) }

func main() {
	for range 20 {
		tiny()
		direct()
		current.step()
	}
}
`

// addLeaves puts a location below every sample, for each name. An empty name gives a bare address.
func addLeaves(mapping *profile.Mapping, file string, names ...string) func(*profile.Profile) {
	return func(p *profile.Profile) {
		if mapping != nil {
			mapping.ID = uint64(len(p.Mapping) + 1)
			p.Mapping = append(p.Mapping, mapping)
		}
		var leaves []*profile.Location
		for _, name := range names {
			loc := &profile.Location{ID: uint64(9000 + len(p.Location)), Mapping: mapping, Address: uint64(len(p.Location))}
			if name != "" {
				f := &profile.Function{ID: uint64(9000 + len(p.Function)), Name: name, Filename: file}
				loc.Line, p.Function = []profile.Line{{Function: f}}, append(p.Function, f)
			}
			leaves, p.Location = append(leaves, loc), append(p.Location, loc)
		}
		for _, s := range p.Sample {
			for depth := range leaves {
				p.Sample = append(p.Sample, &profile.Sample{Location: slices.Concat(leaves[depth:], s.Location), Value: s.Value})
			}
		}
	}
}

func eachLocation(edits ...func(*profile.Location)) func(*profile.Profile) {
	return func(p *profile.Profile) {
		for _, loc := range p.Location {
			for _, edit := range edits {
				edit(loc)
			}
		}
	}
}

func dropLines(loc *profile.Location) {
	for i := range loc.Line {
		loc.Line[i].Line = 0
	}
}

func dropStarts(loc *profile.Location) {
	for _, l := range loc.Line {
		l.Function.StartLine = 0
	}
}

func dropInlineFrames(loc *profile.Location) {
	loc.Line = []profile.Line{{Function: loc.Line[len(loc.Line)-1].Function, Line: loc.Line[0].Line}}
}

func TestFleetProfilesLoseNothing(t *testing.T) {
	t.Parallel()
	old, dir := scenario.Extract(t, fleetProgram), scenario.Extract(t, fleetProgram)
	scenario.Replace(t, dir, "func main() {", "func main() {\n\tsink = nil")
	clean := record(t, old)
	want := []string{"main.main +3 main.tiny", "main.main +4 main.direct", "main.main +5 main.(*walker).step", "main.tiny +1 main.leaf"}
	for name, test := range map[string]struct {
		edit    func(*profile.Profile)
		warning string
	}{
		"kernel frames":    {addLeaves(nil, "", "tcp_sendmsg.cold", "do_syscall.isra.0", "entry_SYSCALL_64"), ""},
		"kernel mapping":   {addLeaves(&profile.Mapping{File: "[kernel.kallsyms]"}, "", "main.c", "a.b/c.d"), ""},
		"native frames":    {addLeaves(nil, "zlib/deflate.c", "std::vector<a.b>::push(int)", "deflate.longest"), ""},
		"no mapping":       {addLeaves(nil, "", "", ""), "addresses without names"},
		"bare addresses":   {addLeaves(&profile.Mapping{File: "app"}, "", "", ""), "addresses without names"},
		"no lines":         {eachLocation(dropLines, dropStarts), "no line numbers"},
		"only start lines": {eachLocation(dropLines), "no line numbers"},
		"one caller without lines": {eachLocation(func(loc *profile.Location) {
			if loc.Line[0].Function.Name == "main.main" {
				dropLines(loc)
			}
		}), "no line numbers"},
		"no inline frames":             {eachLocation(dropInlineFrames), "lack their inline frames"},
		"no inline frames, nor starts": {eachLocation(dropInlineFrames, dropStarts), "lack their inline frames"},
		"only names":                   {eachLocation(dropInlineFrames, dropLines, dropStarts), "no line numbers"},
		"perf": {func(p *profile.Profile) {
			for i, t := range p.SampleType {
				t.Type, t.Unit = []string{"cycles:u_sample", "cycles:u_event"}[i], "count"
			}
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := clean.Copy()
			test.edit(p)
			out, report := refresh(t, p, bridge.Options{Dir: dir, Old: old})
			var got []string
			for e := range edgestest.Preprofile(t, scenario.Save(t, out)) {
				if strings.HasPrefix(e.Caller, "main.") && slices.Contains([]string{"tiny", "leaf", "direct", "step"}, linkname.Bare(e.Callee)) {
					got = append(got, fmt.Sprintf("%s %+d %s", e.Caller, e.Offset, e.Callee))
				}
			}
			slices.Sort(got)
			same(t, "edges", want, got)
			if report.Hot.Unmatched > 0 || (test.warning == "") != (report.Warnings == nil) || (test.warning != "" && !warned(report, test.warning)) {
				t.Errorf("the losses are %v and the warnings %q, want none and %q", report.Losses, report.Warnings, test.warning)
			}

			// The file still holds the recording, with all its gaps.
			recovered := recording.Open(out, recording.ReadState(out))[0].Profile
			if strings.HasPrefix(name, "kernel") || name == "native frames" {
				same(t, "the calls without the native leaves", scenario.Calls(clean), scenario.Calls(recovered))
			} else {
				same(t, "the recording", edges.Of(input.Standardize(p)), edges.Of(recovered))
			}
			if _, again := refresh(t, out, bridge.Options{Dir: dir}); again.Changed || again.Losses != nil {
				t.Errorf("the next refresh changes it: %v, and loses %v", again.Changed, again.Losses)
			}
			again, _ := refresh(t, out, bridge.Options{Dir: dir, Compact: new(true)})
			same(t, "edges from the snapshot", edges.Of(out), edges.Of(again))
		})
	}
}

func TestKernelFramesAreNotStale(t *testing.T) {
	t.Parallel()
	dir := scenario.Extract(t, fleetProgram)
	p := record(t, dir)
	addLeaves(nil, "", "tcp_sendmsg", "do_syscall_64")(p)
	_, report := refresh(t, p, bridge.Options{Dir: dir, Old: dir})
	if report.Before != 100 || report.After != 100 {
		t.Errorf("%.1f%% of a profile of unchanged code fits, and %.1f%% after a refresh; want all of it", report.Before, report.After)
	}
}
