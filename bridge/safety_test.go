package bridge_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

var safetySeeds = flag.Uint64("programs", 3, "how many programs TestPlanBreaksNoBuild generates")

// hazardousProgram returns two versions of a program with chains of functions that have no stack
// check, large frames, closures and indirect calls. The second makes some calls that the first lacks.
func hazardousProgram(seed uint64) (old, today string) {
	const functions = 10
	r := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	var b strings.Builder
	b.WriteString(goMod + `-- main.go --
package main

import "os"

var sink *string

type stepper interface{ step(int) int }

func twice(yield func(int) bool) { _ = yield(0) && yield(1) }

func main() {
	n := 0
	for i := range 5 {
		n += f0(i)
		n += f1(n)
	}
	if len(os.Args) > 1 {
		println(n)
	}
}
`)
	for i := range functions {
		directive := pick("", "", "", "//go:noinline\n", "//go:nosplit\n", "//go:nosplit\n//go:noinline\n")
		size := pick("8", "400", "700", "900", "4096")
		if strings.Contains(directive, "nosplit") {
			size = pick("8", "64")
		}
		fmt.Fprintf(&b, "\n%sfunc f%d(n int) int {\n\tvar buf [%s]byte\n\tbuf[n&7] = byte(n)\n\tsink = new(string)\n", directive, i, size)
		b.WriteString(strings.Repeat("\t"+costly()+"\n", []int{0, 1, 1, 4, 9}[r.IntN(5)]))
		for range min(2, functions-1-i) {
			call := pick("n += f#(n)", "n += f#(n)", "n += f#(n)", "n += value#(n)", "n += method#.step(n)",
				"func() { n += f#(n) }()", "for range twice { n += f#(n) }")
			callee := i + 1 + r.IntN(min(4, functions-1-i))
			fmt.Fprintf(&b, "\t%s%s\n", pick("", "", "", "// NEW "), strings.ReplaceAll(call, "#", fmt.Sprint(callee)))
		}
		b.WriteString("\treturn n + int(buf[n&3])\n}\n")
		b.WriteString(strings.ReplaceAll(`
type type# struct{}

func (*type#) step(n int) int { return f#(n) }

var value#, method# = f#, stepper(&type#{})
`, "#", fmt.Sprint(i)))
	}
	return b.String(), strings.ReplaceAll(b.String(), "// NEW ", "")
}

// buildAndRun builds a program, of which only the main package gets the profile. It returns the executable and what that prints.
func buildAndRun(t *testing.T, dir, profileFile string) (executable, printed string, err error) {
	executable = filepath.Join(t.TempDir(), "program.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-C", dir, "-pgo=off", "-buildvcs=false", "-ldflags=-s -w", "-gcflags=-pgoprofile="+profileFile, "-o", executable)
	out, err := build.CombinedOutput()
	if err == nil {
		out, err = exec.CommandContext(t.Context(), executable, "print").CombinedOutput()
	}
	return executable, string(out), err
}

func TestPlanBreaksNoBuild(t *testing.T) {
	t.Parallel()
	for seed, built := uint64(0), uint64(0); built < *safetySeeds; seed++ {
		was, is := hazardousProgram(seed)
		old, dir := scenario.Extract(t, was), scenario.Extract(t, is)
		// Some programs overflow a chain by themselves, in either version.
		executable, want, err := buildAndRun(t, old, "")
		if err == nil {
			executable, want, err = buildAndRun(t, dir, "")
		}
		if err != nil && strings.Contains(want, "nosplit stack over") {
			continue
		}
		if err != nil {
			t.Fatalf("seed %d, without a profile: %v\n%s", seed, err, want)
		}
		built++

		// The result must build even where the recording does not.
		recorded, planning := record(t, old), bridge.Options{Guess: new(true), Nested: new(true), Withhold: new(true)}
		fromSource, fromBinary := planning, planning
		fromSource.Dir, fromSource.Old = dir, old
		fromBinary.Dir, fromBinary.Binary = t.TempDir(), executable
		for from, opts := range map[string]bridge.Options{"source": fromSource, "an executable": fromBinary} {
			refreshed, _ := refresh(t, recorded, opts)
			if _, got, err := buildAndRun(t, dir, scenario.Save(t, refreshed)); err != nil || got != want {
				t.Errorf("seed %d, refreshed from %s: the program gives %q and the error %v, want %q", seed, from, got, err, want)
			}
		}
	}
}
