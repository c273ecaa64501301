package ssacfg_test

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/dev/compiletest"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// constructs holds the code whose names and call lines are easy to get wrong.
const constructs = `package p

var kept func()

var table = []func(){
	func() { leaf(1) },
	func() { leaf(2) },
}

func init() { kept = func() {} }
func init() { leaf(3) }

func leaf(n int) int { return n }

type T struct{ n int }

func (t T) Value() T { kept = func() { leaf(t.n) }; return t }

func (t *T) Pointer() {
	kept = func() {
		kept = func() {
			kept = func() { leaf(t.n) }
		}
	}
	kept = func() {}
}

func generic[A any](a A) {
	kept = func() { leaf(4) }
}

func chained(t T) {
	t.
		Value().
		Value()
	leaf(
		leaf(5),
	)
	generic("text")
}

const debug = false

func dead(n int) {
	if debug && n > 0 {
		kept = func() {}
	}
	switch {
	case debug:
		kept = func() {}
	default:
		kept = func() { leaf(6) }
	}
	if !debug {
		return
	}
	kept = func() {}
}

func sequence(yield func(int) bool) { yield(1) }

func ranging() {
	for i := range sequence {
		kept = func() { leaf(i) }
		for range sequence {
			leaf(7)
		}
	}
	kept = func() {}
}
`

var (
	// An instruction in the compiler's listing gives its line, operation and symbol.
	instruction = regexp.MustCompile(`\(p\.go:(\d+)\)\t(TEXT|CALL)\t(\S+)\(SB\)(.*)`)
	typeArgs    = regexp.MustCompile(`\[.*\]`)
)

// compiled lists the functions of constructs and their calls of each other, as
// the compiler names and places them. It leaves out what the compiler generates.
func compiled(t *testing.T) []string {
	dir := scenario.Extract(t, "-- go.mod --\nmodule p\n\ngo 1.26\n-- p.go --\n"+constructs)
	var facts []string
	var caller string
	var start int
	for _, m := range instruction.FindAllStringSubmatch(compiletest.Compile(t, dir, "", "-S", "-l"), -1) {
		line, err := strconv.Atoi(m[1])
		scenario.Must(t, err)
		operation, name, attributes := m[2], typeArgs.ReplaceAllString(m[3], ""), m[4]
		switch {
		case operation == "TEXT" && (strings.Contains(attributes, "WRAPPER") || name == "p.init"):
			caller = ""
		case operation == "TEXT":
			caller, start = name, line
			facts = append(facts, fmt.Sprintf("%s starts at %d", name, line))
		case caller != "" && strings.HasPrefix(name, "p."):
			facts = append(facts, fmt.Sprintf("%s +%d calls %s", caller, line-start, name))
		}
	}
	slices.Sort(facts)
	return facts
}

func TestNamesAndCallsAgreeWithCompiler(t *testing.T) {
	program := build(t, constructs, func(pkg *ssacfg.Package) {
		pkg.LoopsOwnClosures = !compiler.ParseRelease(runtime.Version()).Before("go1.27")
	})
	var facts []string
	for _, f := range program.Funcs {
		if f.Name == "p.init" {
			continue
		}
		facts = append(facts, fmt.Sprintf("%s starts at %d", f.Name, f.Start))
		for _, line := range f.Lines {
			for _, site := range line.Sites {
				if site.Kind == ssacfg.Static {
					facts = append(facts, fmt.Sprintf("%s +%d calls %s", f.Name, site.Offset, site.Callee))
				}
			}
		}
	}
	slices.Sort(facts)
	if diff := cmp.Diff(compiled(t), facts); diff != "" {
		t.Errorf("(-compiler +model):\n%s", diff)
	}
}
