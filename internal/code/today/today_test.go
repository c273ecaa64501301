package today_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

const program = `
-- go.mod --
module example.com/m

go 1.26
-- main.go --
package main

import "example.com/m/lib"

func main() {
	lib.Run()
}
-- lib/lib.go --
package lib

import "example.com/m/lib/inner"

func Run() { inner.Step() }
-- lib/tagged.go --
//go:build extra

package lib

func Extra() {}
-- lib/inner/inner.go --
package inner

func Step() {}
`

func load(t *testing.T, w *today.Workspace, req today.Request) *today.Code {
	t.Helper()
	code, err := today.Load(t.Context(), w, req)
	scenario.Must(t, err)
	return code
}

func TestBodiesAreReadOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	w, req := new(today.Workspace), today.Request{Command: gotool.Command{Dir: scenario.Extract(t, program)}}
	code := load(t, w, req)
	main, run := code.Program().Func("main.main"), code.Program().Func("example.com/m/lib.Run")
	if main.Lines != nil || main.Start != 5 {
		t.Fatalf("before it is read, main.main starts at line %d and has %d lines", main.Start, len(main.Lines))
	}
	code.Model(t.Context(), []*ssacfg.Func{main})
	if got := main.Line(1).Sites[0].Callee; got != run.Name {
		t.Errorf("main.main calls %s, want %s", got, run.Name)
	}
	if run.Lines != nil {
		t.Error("its callee has been read too")
	}
	if load(t, w, req).Program().Func("main.main").Lines != nil {
		t.Error("the next program of the workspace starts with a body")
	}
}

func TestPackages(t *testing.T) {
	t.Parallel()
	dir := scenario.Extract(t, program)
	code := load(t, new(today.Workspace), today.Request{Command: gotool.Command{Dir: dir}})
	if !code.Imports("main", "example.com/m/lib") || code.Imports("main", "example.com/m/lib/inner") || code.Imports("main", "absent") {
		t.Error("main should import lib, and nothing else")
	}
	if own, std := code.Module("example.com/m/lib"), code.Module("runtime"); own != "example.com/m" || std != "" {
		t.Errorf("the modules of lib and runtime are %q and %q", own, std)
	}
	tagged := load(t, new(today.Workspace), today.Request{Command: gotool.Command{Dir: dir, Tags: "extra"}})
	if extra := "example.com/m/lib.Extra"; code.Program().Func(extra) != nil || tagged.Program().Func(extra) == nil {
		t.Error("a file with a tag should count only under that tag")
	}
}

func TestLoadNamesTheCause(t *testing.T) {
	t.Parallel()
	dir := scenario.Extract(t, program)
	for _, c := range []struct {
		req  today.Request
		kind problem.Kind
		says string
	}{
		{today.Request{Package: "./lib"}, problem.BadCode, "main package"},
		{today.Request{Binary: "absent.exe"}, problem.BadBinary, "absent.exe"},
	} {
		c.req.Command.Dir = dir
		_, err := today.Load(t.Context(), new(today.Workspace), c.req)
		if p, ok := errors.AsType[*problem.Error](err); !ok || p.Kind != c.kind || !strings.Contains(p.Error(), c.says) {
			t.Errorf("got %v, want an error of kind %s about %q", err, c.kind, c.says)
		}
	}
}
