package workload

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/compiletest"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

// costly makes a function too large to be inlined without a profile.
var costly = strings.Repeat("n = n*3 + n>>3; ", 20)

var program = `
-- go.mod --
module example.com/app.v2

go 1.26
-- main.go --
package main

import (
	"example.com/app.v2/lib"
	"example.com/app.v2/other"
)

type number int

func main() { println(outer(1), lib.Outer(2), lib.Generic(number(3)), other.Outer(4)) }

//go:noinline
func outer(n int) int { return inner(n) }

func inner(n int) int { ` + costly + `return n }
-- main_test.go --
package main

import "testing"

func BenchmarkOuter(b *testing.B) {
	for b.Loop() {
		outer(1)
	}
}
-- lib/lib.go --
package lib

//go:noinline
func Outer(n int) int { return Inner(n) }

//go:noinline
func Generic[T ~int](n T) int { return Inner(int(n)) }

func Inner(n int) int { ` + costly + `return n }
-- lib/lib_test.go --
package lib
-- other/other.go --
package other

//go:noinline
func Outer(n int) int { return inner(n) }

func inner(n int) int { ` + costly + `return n }
`

const module = "example.com/app.v2"

var (
	inMain    = edges.Edge{Caller: "main.outer", Callee: "main.inner"}
	inLib     = edges.Edge{Caller: module + "/lib.Outer", Callee: module + "/lib.Inner"}
	inGeneric = edges.Edge{Caller: module + "/lib.Generic[go.shape.int]", Callee: module + "/lib.Inner"}
	inOther   = edges.Edge{Caller: module + "/other.Outer", Callee: module + "/other.inner"}
)

// profileOf returns a profile in which the given calls are hot.
func profileOf(calls ...edges.Edge) *profile.Profile {
	b := recording.NewBuilder(&profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}})
	location := func(address uint64, name string) *profile.Location {
		return b.Location(nil, address, []profile.Line{{Function: b.Unchanged(recording.Function{Name: name, Start: 1}), Line: 1}})
	}
	for _, e := range calls {
		b.Add(&profile.Sample{Location: []*profile.Location{location(1, e.Callee), location(2, e.Caller)}, Value: []int64{1}})
	}
	return b.Profile
}

func open(t *testing.T, dir string, spec Spec) *Builder {
	t.Helper()
	spec.Go.Dir = dir
	b, err := Open(t.Context(), spec)
	scenario.Must(t, err)
	t.Cleanup(func() { scenario.Must(t, b.Close()) })
	return b
}

// footprints returns the size and the frame of each function in a build.
func footprints(t *testing.T, b *Builder, build *Build, target Target) map[string]machine.Footprint {
	t.Helper()
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("only executables for amd64 and arm64 can be read")
	}
	executable, err := b.Link(t.Context(), build, target, UsualLayout)
	scenario.Must(t, err)
	binary, err := machine.Open(executable)
	scenario.Must(t, err)
	return binary.Footprints()
}

func prepare(t *testing.T, b *Builder, calls ...edges.Edge) *Build {
	t.Helper()
	build, err := b.Prepare("for a test", profileOf(calls...))
	scenario.Must(t, err)
	return build
}

func TestSharedPackagesGiveTheSameCode(t *testing.T) {
	compiletest.SkipUnlessLong(t)
	t.Parallel()
	dir := scenario.Extract(t, program)
	b := open(t, dir, Spec{})
	first := prepare(t, b, inMain, inOther)
	partial := prepare(t, b, inLib, inGeneric, inOther)
	if want := []string{module, module + "/lib"}; partial.pgo != first.pgo || !slices.Equal(partial.own, want) {
		t.Errorf("the second build compiles %v anew, want %v", partial.own, want)
	}
	apart := open(t, dir, Spec{})
	want := footprints(t, apart, prepare(t, apart, inLib, inGeneric, inOther), apart.Program)
	if diff := cmp.Diff(want, footprints(t, b, partial, b.Program)); diff != "" {
		t.Errorf("(-a whole build +the partial one):\n%s", diff)
	}
	before := footprints(t, b, first, b.Program)
	for _, e := range []edges.Edge{inMain, inLib, inGeneric} {
		if before[e.Caller] == want[e.Caller] {
			t.Errorf("%s is the same with both profiles", e.Caller)
		}
	}

	if inRuntime := prepare(t, b, inMain, edges.Edge{Caller: "runtime.newobject", Callee: "runtime.mallocgc"}); inRuntime.pgo == first.pgo {
		t.Error("a build with another runtime shares it")
	}
}

func TestTestBinaryInlinesInPackageMain(t *testing.T) {
	compiletest.SkipUnlessLong(t)
	t.Parallel()
	b := open(t, scenario.Extract(t, program), Spec{Bench: "."})
	if len(b.Tests) != 1 || b.Tests[0].ImportPath != module {
		t.Fatalf("the tests with benchmarks are %v, want those of the main package", b.Tests)
	}
	build := prepare(t, b, inMain, inOther)
	inProgram, tested := footprints(t, b, build, b.Program), footprints(t, b, build, b.Tests[0])
	if _, called := inProgram["main.inner"]; called {
		t.Fatal("the profile does not inline main.inner")
	}
	if got, want := tested["example.com/app%2ev2.outer"], inProgram["main.outer"]; got != want {
		t.Errorf("outer is %+v in the test binary, and %+v in the program", got, want)
	}
}

func TestUserFlags(t *testing.T) {
	b := &Builder{env: gotool.Env{GOFLAGS: `'-ldflags=-X main.v=1' -gcflags=all=-B -asmflags=net=-S`}}
	got := []string{b.userFlags("ldflags", true), b.userFlags("ldflags", false), b.userFlags("gcflags", false), b.userFlags("asmflags", true)}
	if want := []string{"-X main.v=1", "", "-B", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
