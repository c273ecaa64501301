package machine

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/compiler/shape"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// checkSample checks what must hold of every build of the sample.
func checkSample(t *testing.T, b *Binary) {
	t.Helper()
	t.Run("index", func(t *testing.T) { checkIndex(t, b) })
	t.Run("sites", func(t *testing.T) { checkSites(t, b) })
	t.Run("graphs", func(t *testing.T) { checkGraphs(t, b) })
	t.Run("listing", func(t *testing.T) { checkListing(t, b) })
}

// sampleSource models the sample's source. A stand-in replaces its one import.
func sampleSource(t *testing.T) *ssacfg.Program {
	t.Helper()
	src := strings.Replace(string(readFile(t, "testdata/sample/main.go")), `import "sync"`, "type Mutex struct{}; func (*Mutex) Lock(); func (*Mutex) Unlock()", 1)
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "main.go", strings.ReplaceAll(src, "sync.", ""), 0)
	if err != nil {
		t.Fatal(err)
	}
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
		Instances: map[*ast.Ident]types.Instance{}, FileVersions: map[*ast.File]string{},
	}
	pkg, err := new(types.Config).Check("main", fset, []*ast.File{file}, info)
	if err != nil {
		t.Fatal(err)
	}
	funcs := ssacfg.Build(ssacfg.Package{Fset: fset, Files: []*ast.File{file}, Types: pkg, Info: info, Literals: true})
	for i := 0; i < len(funcs); i++ {
		funcs = append(funcs, funcs[i].Closures...)
	}
	return ssacfg.NewProgram(funcs)
}

func checkIndex(t *testing.T, b *Binary) {
	source, index := sampleSource(t), ssacfg.NewProgram(b.Index())
	for _, f := range index.Funcs {
		if !strings.HasSuffix(f.File, "sample/main.go") || f.Name == "main.init" {
			continue
		}
		want := source.Func(f.Name)
		if want == nil || want.Start != f.Start || want.Generic != f.Generic || f.External || f.Parent != nil && f.Parent.Name != want.Parent.Name {
			t.Errorf("indexed %+v, but the source has %+v", f, want)
		}
	}
	for _, name := range []string{
		"inner", "outer", "first", "value.step", "adder.func1", "closures.func1", "closures.func2",
		"pair.func1", "pair.func2", "count.func1", "ranging-range1",
	} {
		if index.Func("main."+name) == nil {
			t.Fatalf("%s is not indexed", name)
		}
	}
	if got := index.Func("main.closures").Closures; len(got) != 2 || got[0].Name != "main.closures.func1" {
		t.Errorf("closures encloses %v", got)
	}
	adder := index.Func("main.adder.func1")
	if copied := "main.closures.adder.func3"; b.Has(copied) && !slices.Equal(adder.Copies, []string{copied}) || len(b.Instances(adder.Name)) != 1 {
		t.Errorf("adder's closure has copies %q and instances %q", adder.Copies, b.Instances(adder.Name))
	}
	if !index.Func("runtime.memmove").External {
		t.Error("memmove is not external")
	}
	shapes := []string{"main.first[go.shape.int,go.shape.string]", "main.first[go.shape.string,go.shape.int]"}
	if got := b.Instances("main.first"); !slices.Equal(got, shapes) || !b.Has(shapes[0]) || !b.Has("main.inner") || b.Has("main.first") {
		t.Errorf("first has the instances %q", got)
	}
}

func describeSite(s *ssacfg.Site) string {
	text := [...]string{ssacfg.Static: "static", ssacfg.Interface: "interface", ssacfg.Dynamic: "dynamic", ssacfg.Inserted: "inserted"}[s.Kind]
	if s.Deferred {
		text = "deferred " + text
	}
	if s.TypeArgs != nil {
		return fmt.Sprintf("%s %s%q", text, s.Callee, s.TypeArgs)
	}
	return strings.TrimSpace(text + " " + s.Callee)
}

func checkSites(t *testing.T, b *Binary) {
	for _, test := range []struct {
		fn, line string
		want     []string
		exact    bool
	}{
		{"calls", "inlined", []string{"static main.outer"}, true},
		{"outer", "outer-call", []string{"static main.inner"}, true},
		{"inner", "inner-call", []string{"static main.loop"}, true},
		{"calls", "interface", []string{"interface"}, true},
		{"calls", "dynamic", []string{"dynamic"}, true},
		{"calls", "map", []string{"inserted runtime.mapaccess1_fast64"}, false},
		{"calls", "generic", []string{`static main.first["go.shape.int" "go.shape.string"]`}, true},
		{"first", "forward", []string{`static main.second["go.shape.\x00\x01" "go.shape.[]go.shape.\x00\x00"]`}, true},
		{"deferring", "deferred", []string{"deferred static main.loop"}, false},
		{"queued", "queued", []string{"deferred static main.table", "deferred dynamic"}, false},
		{"queued", "go", []string{"inserted runtime.newproc", "deferred static main.loop"}, false},
		{"panics", "index", []string{"inserted runtime.panicBounds"}, true},
		{"guarded", "barrier", []string{"inserted runtime.gcWriteBarrier2", "inserted gcWriteBarrier"}, true},
		{"pair.func2", "pair", []string{"static main.loop"}, false},
		{"count.func1", "yield", []string{"static main.ranging-range1", "dynamic"}, false},
		{"ranging-range1", "range-body", []string{"static main.loop"}, true},
	} {
		f := modelled(t, b, "main."+test.fn)
		var got []string
		for _, s := range markedLine(t, f, test.line).Sites {
			got = append(got, describeSite(s))
			if !slices.Contains(f.Blocks, s.Block) {
				t.Errorf("%s: %s is in no block", test.fn, describeSite(s))
			}
		}
		if test.exact && len(got) != len(test.want) || slices.ContainsFunc(test.want, func(w string) bool { return !slices.Contains(got, w) }) {
			t.Errorf("%s at %s calls %q, want %q", test.fn, test.line, got, test.want)
		}
	}
}

func checkGraphs(t *testing.T, b *Binary) {
	loop := modelled(t, b, "main.loop")
	body, exit := markedLine(t, loop, "loop-body").Block, markedLine(t, loop, "loop-exit").Block
	if len(loop.Blocks) != 4 || len(body.Succs) != 1 || len(exit.Succs) != 0 {
		t.Fatalf("loop is\n%s", dumpFunc(loop))
	}
	head := body.Succs[0]
	if !slices.Equal(loop.Blocks[0].Succs, body.Succs) || len(head.Succs) != 2 || !slices.Contains(head.Succs, body) || !slices.Contains(head.Succs, exit) {
		t.Errorf("loop is\n%s", dumpFunc(loop))
	}

	table := modelled(t, b, "main.table")
	var cases []*ssacfg.Block
	for i := range 8 {
		cases = append(cases, table.Line(mark(t, "switch")-table.Start+2+2*i).Block)
	}
	if entry := table.Blocks[0]; len(table.Blocks) != 11 || len(entry.Succs) != 2 || !slices.Equal(entry.Succs[0].Succs, cases) {
		t.Errorf("table is\n%s", dumpFunc(table))
	}

	// The two bounds checks fail into the tail too, but make no blocks.
	panics := modelled(t, b, "main.panics")
	index, tail := markedLine(t, panics, "index").Block, markedLine(t, panics, "panic").Block
	if entry := panics.Blocks[0]; len(panics.Blocks) != 3 || !slices.Contains(entry.Succs, index) || !slices.Contains(entry.Succs, tail) ||
		len(index.Succs)+len(tail.Succs) != 0 || !tail.Cold || index.Cold || entry.Cold {
		t.Errorf("panics is\n%s", dumpFunc(panics))
	}

	guarded, bare := modelled(t, b, "main.guarded"), modelled(t, b, "main.bare")
	if guarded.Loose != bare.Loose || guarded.Strict == bare.Strict || guarded.Loose == panics.Loose || guarded.Line(1).Text != bare.Line(1).Text {
		t.Errorf("guards disturb the hashes:\n%s%s", dumpFunc(guarded), dumpFunc(bare))
	}
	if texts := map[ssacfg.Hash]bool{table.Line(3).Text: true, table.Line(7).Text: true, table.Line(9).Text: true}; len(texts) != 3 {
		t.Errorf("different lines hash alike:\n%s", dumpFunc(table))
	}
}

func checkListing(t *testing.T, b *Binary) {
	for name, want := range map[string]struct {
		host   string
		offset int
	}{"main.calls": {"main.calls", 1}, "main.outer": {"main.calls", 1}} {
		listing, ok := b.Disassemble(name)
		found := false
		for _, block := range listing.Blocks {
			for _, in := range block.Insts {
				if at, _ := b.Locate(nil, in.Addr); at.Addr != in.Addr || b.table.Find(in.Addr).Name != want.host {
					t.Errorf("%s lists %#x in %s, but it is located at %+v", name, in.Addr, block.Label, at)
				}
				if in.Text == "CALL main.loop(SB)" {
					found = in.Offset == want.offset
				}
			}
		}
		if !ok || !found {
			t.Errorf("%s is listed as %+v", name, listing)
		}
	}
	listing, _ := b.Disassemble("main.table")
	if !slices.EqualFunc(listing.Blocks, modelled(t, b, "main.table").Blocks, func(l ListedBlock, m *ssacfg.Block) bool {
		return l.Label == m.Label && len(l.Succs) == len(m.Succs)
	}) {
		t.Errorf("the listing's blocks are not the model's: %+v", listing)
	}
	if _, ok := b.Disassemble("main.absent"); ok {
		t.Error("an absent function has a listing")
	}
}

func dumpFunc(f *ssacfg.Func) string {
	var s strings.Builder
	fmt.Fprintln(&s, f.Name, f.Start, f.Span, f.Scheme, f.Text, f.Hashes, f.Copies)
	for _, b := range f.Blocks {
		fmt.Fprint(&s, "\t", b.Label, b.Hashes, b.Cold)
		for _, to := range b.Succs {
			fmt.Fprint(&s, " ", to.Label)
		}
		s.WriteByte('\n')
	}
	for _, l := range f.Lines {
		fmt.Fprint(&s, "\t", l.Offset, l.Text, l.Words, " ", l.Block.Label)
		for _, site := range l.Sites {
			fmt.Fprint(&s, "; ", describeSite(site), " in ", site.Block.Label)
		}
		s.WriteByte('\n')
	}
	return s.String()
}

func dump(b *Binary) string {
	var s strings.Builder
	b.Model(b.Index())
	for _, f := range b.Index() {
		s.WriteString(dumpFunc(f))
	}
	return s.String()
}

func TestModelIsRepeatable(t *testing.T) {
	atOnce, singly := native.open(t), native.open(t)
	for _, f := range slices.Backward(singly.Index()) {
		singly.Model([]*ssacfg.Func{f, f})
	}
	if want := dump(atOnce); dump(singly) != want || dump(atOnce) != want {
		t.Error("the model depends on the order or the number of requests")
	}
}

// Linking more code moves every address and changes no line of the sample.
func TestHashesSurviveRelinking(t *testing.T) {
	for _, g := range []target{native, arm} {
		t.Run(g.goarch, func(t *testing.T) {
			large, small := g.open(t), g.with(func(g *target) { g.profile = false }).open(t)
			for _, name := range []string{"calls", "table", "closures", "deferring", "queued", "inner", "first", "work"} {
				if x, y := dumpFunc(modelled(t, large, "main."+name)), dumpFunc(modelled(t, small, "main."+name)); x != y {
					t.Errorf("got\n%sand\n%s", x, y)
				}
			}
		})
	}
}

func TestTypeArgs(t *testing.T) {
	const i, s, wide = "go.shape.int", "go.shape.string", "go.shape.int64"
	list := func(args ...string) []string { return args }
	for _, test := range []struct {
		seen []instantiation
		want []string
	}{
		{[]instantiation{{nil, list(i)}}, list(i)},
		{[]instantiation{{list(i, i), list(i)}, {list(i, s), list(s)}}, list(shape.Param(1))},
		{[]instantiation{{list(i), list(i)}, {list(s), list(i)}}, list(i)},
		{[]instantiation{{list(i), list(wide)}, {list(s), list(wide)}}, list(wide)},
		{[]instantiation{{list(i), list(wide)}, {list(s), list(i)}}, nil},
	} {
		if got := typeArgs(test.seen); !slices.Equal(got, test.want) {
			t.Errorf("typeArgs(%q) = %q, want %q", test.seen, got, test.want)
		}
	}
}
