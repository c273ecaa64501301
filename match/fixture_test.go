package match

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// modules has the module of each package of a fixture. Any other package stands for the standard library.
var modules = map[string]string{"p": "module", "q": "module", "main": "module", "dep": "dependency"}

// packages imports those that were checked before.
type packages map[string]*types.Package

func (all packages) Import(path string) (*types.Package, error) {
	if all[path] == nil {
		return nil, fmt.Errorf("package %s must come before those that import it", path)
	}
	return all[path], nil
}

// model builds the functions of some packages of one file each, whose paths are their names.
func model(tb testing.TB, sources ...string) *ssacfg.Program {
	tb.Helper()
	fset, checked := token.NewFileSet(), packages{}
	var funcs []*ssacfg.Func
	for _, source := range sources {
		file, err := parser.ParseFile(fset, "code.go", source, parser.SkipObjectResolution)
		if err != nil {
			tb.Fatal(err)
		}
		info := &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Implicits: map[ast.Node]types.Object{}, Instances: map[*ast.Ident]types.Instance{},
			Selections: map[*ast.SelectorExpr]*types.Selection{}, FileVersions: map[*ast.File]string{},
		}
		files, config := []*ast.File{file}, types.Config{Importer: checked}
		pkg, err := config.Check(file.Name.Name, fset, files, info)
		if err != nil {
			tb.Fatal(err)
		}
		checked[pkg.Path()] = pkg
		for _, f := range ssacfg.Build(ssacfg.Package{Fset: fset, Files: files, Types: pkg, Info: info}) {
			funcs = slices.AppendSeq(funcs, f.All())
		}
	}
	return ssacfg.NewProgram(funcs)
}

// A fixture is two versions of a program and some stacks of the old one.
type fixture struct {
	old, new *ssacfg.Program
	alone    bool // the matcher does not get the old code
	sampled  []*Sampled
	stacks   [][]Frame
}

// newFixture parses stacks such as "f+2 > q.g+0", outermost first. A name without a package is in p.
func newFixture(old, today *ssacfg.Program, alone bool, stacks []string) *fixture {
	x := &fixture{old: old, new: today, alone: alone}
	for _, text := range stacks {
		var stack []Frame
		for spelled := range strings.SplitSeq(text, " > ") {
			frame := x.frame(spelled)
			if len(stack) > 0 {
				caller := stack[len(stack)-1]
				caller.Func.Calls = append(caller.Func.Calls, Call{caller.Line - caller.Func.Start, frame.Func})
			}
			stack = append(stack, frame)
		}
		x.stacks = append(x.stacks, stack)
	}
	for _, s := range x.sampled {
		slices.SortStableFunc(s.Calls, func(a, b Call) int { return a.Offset - b.Offset })
	}
	return x
}

func (x *fixture) frame(spelled string) Frame {
	plus := strings.LastIndex(spelled, "+")
	offset, _ := strconv.Atoi(spelled[plus+1:])
	name := linkname.Parse("p." + spelled[:plus])
	if x.old.Func(name.Key()) == nil {
		name = linkname.Parse(spelled[:plus])
	}
	s := x.function(name.Key())
	return Frame{Func: s, Name: name.String(), TypeArgs: name.TypeArgs(), Line: s.Start + offset}
}

// function returns the sampled function of a name. One that the old program lacks is foreign.
func (x *fixture) function(name string) *Sampled {
	if i := slices.IndexFunc(x.sampled, func(s *Sampled) bool { return s.Name == name }); i >= 0 {
		return x.sampled[i]
	}
	s := &Sampled{Name: name, File: "code.go", Start: 1, Mode: Foreign}
	if f := x.old.Func(name); f != nil {
		s.Start, s.Mode = f.Start, Expected
		if !x.alone {
			s.Old = f
		} else if f.Parent != nil {
			s.Holder = f.Outermost().Name
		}
	}
	x.sampled = append(x.sampled, s)
	return s
}

func (x *fixture) match(opts Options) *Result {
	opts.Module = func(pkg string) string { return modules[pkg] }
	if !x.alone {
		opts.Existed = func(name string) bool { return x.old.Func(name) != nil }
		opts.Edited = x.old.Func
		for _, f := range x.old.Funcs {
			sampled := slices.ContainsFunc(x.sampled, func(s *Sampled) bool { return s.Name == f.Name })
			if f.Parent == nil && !sampled && x.new.Func(f.Name) == nil {
				opts.Removed = append(opts.Removed, f)
			}
		}
	}
	r := Programs(x.sampled, x.new, opts)
	for _, stack := range x.stacks {
		r.Learn(stack)
	}
	return r
}

func short(name string) string { return strings.TrimPrefix(name, "p.") }

// An outcome is what has become of a function or a stack, and why.
type outcome struct{ what, why string }

// outcomes describes each function that has not simply kept its name, and then each stack.
func (x *fixture) outcomes(r *Result) []outcome {
	var list []outcome
	for _, s := range x.sampled {
		switch m := r.Match(s); {
		case s.Mode == Foreign || (m.Reason == SameName && m.Rule == ""):
		case m.Func == nil:
			o := outcome{what: short(s.Name) + " is lost"}
			if m.RunnerUp.Func != nil {
				o.why = fmt.Sprintf("%s refused %s", m.Rule, short(m.RunnerUp.Func.Name))
			}
			if m.Likely {
				o.what += ", with a likely candidate"
			}
			list = append(list, o)
		default:
			what := fmt.Sprintf("%s is %s, %s", short(s.Name), short(m.Func.Name), m.Quality)
			list = append(list, outcome{what, strings.TrimSuffix(fmt.Sprintf("%s, %s", m.Reason, m.Rule), ", ")})
		}
	}
	for _, stack := range x.stacks {
		if len(stack) > 1 {
			list = append(list, outcome{what: spellStack(r.Carry(stack))})
		}
	}
	return list
}

// spellStack spells a carried stack. A parked frame has the offset "?", a folded one
// is left out, and the leaf has none. Lines that share a call are joined by "&".
func spellStack(placed []Placed) string {
	var frames []string
	quality := Unchecked
	for i, p := range placed {
		frame := short(p.Name)
		switch {
		case p.Folded:
			continue
		case i == len(placed)-1:
		case p.Quality == Unmatched:
			frame += "+?"
		default:
			frame += fmt.Sprint("+", p.Offset)
			for _, offset := range p.Also {
				frame += fmt.Sprint("&", offset)
			}
		}
		if i < len(placed)-1 {
			quality = min(quality, p.Quality)
		}
		frames = append(frames, frame)
	}
	if len(frames) == 1 {
		return frames[0]
	}
	return fmt.Sprintf("%s, %s", strings.Join(frames, " > "), quality)
}
