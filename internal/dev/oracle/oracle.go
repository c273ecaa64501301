// Package oracle judges pgorefresh by what the toolchain says about a program.
//
// It has two sources, neither of which owes anything to our model of the source.
// The compiler lists every call that it looks up in a profile ([Sites]). The
// executable's tables give the names and lines that the runtime would record
// ([Profile]). [JudgeSites] and [JudgeFrames] compare those with the model, and
// [Program.Confirms] says whether the compiler finds an edge.
package oracle

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Program is a main package as the toolchain has built it.
type Program struct {
	Sites  Sites
	Binary *machine.Binary

	funcs map[string]*ssacfg.Func // the executable's, by their keys and those of their copies
}

// Build compiles a main package and all that it imports. The compiler lists its
// calls only if it has a profile, so it gets one that names nothing in the program.
func Build(ctx context.Context, cmd gotool.Command, pkg string) (*Program, error) {
	scratch, err := os.MkdirTemp("", "oracle")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // nothing is lost with it
	unrelated, executable := filepath.Join(scratch, "unrelated.pgo"), filepath.Join(scratch, "program")
	if err := pgofile.Write(unrelated, unrelatedProfile()); err != nil {
		return nil, err
	}
	var listing bytes.Buffer
	if err := gocmd.Command(cmd).Build(ctx, executable, pkg, unrelated, sitesFlag, &listing); err != nil {
		return nil, err
	}
	p := &Program{Sites: parseSites(listing.String()), funcs: map[string]*ssacfg.Func{}}
	if p.Binary, err = machine.Open(executable); err != nil {
		return nil, err
	}
	for _, f := range p.Binary.Index() {
		for _, name := range append([]string{f.Name}, f.Copies...) {
			p.funcs[name] = f
		}
	}
	return p, nil
}

func unrelatedProfile() *profile.Profile {
	b := newProfileBuilder()
	b.add(machine.Stack{{frame(1, "unrelated.callee")}, {frame(2, "unrelated.caller")}})
	return b.Profile
}

// Confirms reports whether the toolchain finds the call of an edge. Either the
// compiler lists the call, or it is one that only the machine code shows. The linker
// drops what is never called, so source tells where such a function starts.
func (p *Program) Confirms(e edges.Edge, code *today.Code) bool {
	key := linkname.Key(e.Caller)
	declared := code.Program().Func(key)
	caller := cmp.Or(p.funcs[key], declared)
	if caller == nil {
		return false
	}
	indirectWillDo := p.Binary.Has(e.Callee) && !compiler.OnlyInserted(e.Callee)
	at := caller.Start + e.Offset
	for _, s := range p.Sites[e.Caller] {
		switch {
		case s.Line != at:
		case s.Callee == e.Callee:
			return true
		case s.Callee == "" && indirectWillDo && (!s.Interface || maySpell(code, declared, e)):
			return true
		}
	}
	if !p.Binary.Has(e.Caller) || !p.Binary.Has(e.Callee) || p.funcs[key] == nil {
		return false
	}
	if caller.External {
		return true // The compiler has no say in the calls of assembly.
	}
	p.Binary.Model(slices.Collect(caller.Outermost().All()))
	line := caller.Line(e.Offset)
	return line != nil && (compiler.Interrupts(e.Callee) || slices.ContainsFunc(line.Sites, func(s *ssacfg.Site) bool {
		switch s.Callee {
		case "": // The compiler has listed those in the source, unless the caller is a copy.
			return indirectWillDo && p.Sites[e.Caller] == nil
		case compiler.DeferReturn:
			return indirectWillDo || compiler.RunsDefers(e.Callee)
		}
		return p.funcs[s.Callee] == p.funcs[linkname.Key(e.Callee)]
	}))
}

// maySpell reports whether the text of an edge's line has the callee's name, or is not at hand.
// The compiler does not say which method a call through an interface is of.
func maySpell(code *today.Code, caller *ssacfg.Func, e edges.Edge) bool {
	if caller == nil {
		return true
	}
	text := code.Loader.Lines(caller)
	return e.Offset < 0 || e.Offset >= len(text) || bytes.Contains(text[e.Offset], []byte(linkname.Bare(linkname.Key(e.Callee))+"("))
}
