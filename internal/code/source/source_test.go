package source_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/dev/compiletest"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

const (
	mainPath = "example.com/m"
	libPath  = "example.com/m/lib.v2"
	libLink  = "example.com/m/lib%2ev2"
)

const project = `
-- go.mod --
module example.com/m

go 1.26
-- main.go --
package main

import (
	"example.com/m/lib.v2"
	"example.com/m/steady"
)

func main() {
	c := lib.New()
	c.Add(steady.One())
	lib.Keep(c.Size)
}
-- steady/steady.go --
package steady

func One() int { return 1 }
-- lib.v2/a.go --
package lib

const (
	small = iota
	large
)

type Counter struct{ Size [large]int }

func init() { New() }

func New() *Counter { return new(Counter) }

func (c *Counter) Add(n int) {
	c.Size[small] += n
}

func (c Counter) Text() string { return "} func fake() {" }
-- lib.v2/b.go --
package lib

var Hook = func() { Keep("text") }

func init() {
	Hook = func() { New() }
}

func Keep[T any](T) {}
-- lib.v2/extra.go --
//go:build extra

package lib

func Extra() {}
`

// load lists the main package in dir and returns its program.
func load(t *testing.T, cmd gotool.Command) (*source.Loader, *source.Tree) {
	t.Helper()
	loader, err := source.Load(t.Context(), cmd, ".")
	scenario.Must(t, err)
	tree, err := loader.Tree(loader.Matched[0])
	scenario.Must(t, err)
	return loader, tree
}

// edited returns a folder with the project, in which old is replaced.
func edited(t *testing.T, old, with string) string {
	dir := scenario.Extract(t, project)
	scenario.Replace(t, dir, old, with)
	return dir
}

// staticCalls lists the calls of known functions, as in "+2 p.f[go.shape.int]".
func staticCalls(f *ssacfg.Func) []string {
	var calls []string
	for _, line := range f.Lines {
		for _, site := range line.Sites {
			if site.Kind != ssacfg.Static {
				continue
			}
			call := fmt.Sprintf("+%d %s", site.Offset, site.Callee)
			if site.TypeArgs != nil {
				call += fmt.Sprint(site.TypeArgs)
			}
			calls = append(calls, call)
		}
	}
	return calls
}

func TestNamesAgreeWithCompiler(t *testing.T) {
	dir := scenario.Extract(t, project)
	loader, tree := load(t, gotool.Command{Dir: dir})
	lib := tree.Package(libPath)
	scenario.Must(t, loader.Model(t.Context(), lib.Funcs))
	listing := compiletest.Compile(t, filepath.Join(dir, "lib.v2"), "", "-S", "-l")

	var names []string
	for _, declared := range lib.Funcs {
		for f := range declared.All() {
			names = append(names, strings.TrimPrefix(f.Name, libLink+"."))
			if f == lib.Func("init") {
				continue // It holds the literals of the variables, and has no place of its own.
			}
			want := fmt.Sprintf("(%s:%d)\tTEXT\t%s(SB)", filepath.Base(f.File), f.Start, f.Name)
			if f.Generic {
				want = strings.TrimSuffix(want, "(SB)") + "["
			}
			if !strings.Contains(listing, want) {
				t.Errorf("the compiler's listing lacks %q", want)
			}
		}
	}
	want := []string{"init.0", "New", "(*Counter).Add", "Counter.Text", "init.1", "init.1.func1", "Keep", "init", "init.func1"}
	if diff := cmp.Diff(want, names); diff != "" {
		t.Errorf("functions (-want +got):\n%s", diff)
	}
}

// The shape depends on a constant that only an import's declarations mention,
// so it is right only if pruning keeps that constant and its value.
func TestModelsOnlyWhatIsAsked(t *testing.T) {
	loader, tree := load(t, gotool.Command{Dir: scenario.Extract(t, project)})
	main, add := tree.Main.Func("main"), tree.Package(libPath).Func("(*Counter).Add")
	scenario.Must(t, loader.Model(t.Context(), []*ssacfg.Func{main}))
	want := []string{
		"+1 " + libLink + ".New",
		"+2 example.com/m/steady.One",
		"+2 " + libLink + ".(*Counter).Add",
		"+3 " + libLink + ".Keep[go.shape.[1]int]",
	}
	if diff := cmp.Diff(want, staticCalls(main)); diff != "" {
		t.Errorf("calls (-want +got):\n%s", diff)
	}
	if add.Lines != nil {
		t.Error("a callee was modelled although nobody asked for it")
	}

	scenario.Must(t, loader.Model(t.Context(), []*ssacfg.Func{add}))
	if add.Line(1) == nil {
		t.Error("a package that was checked as an import gives no body later")
	}
	wantText := []string{"func (c *Counter) Add(n int) {", "\tc.Size[small] += n", "}"}
	if got := loader.Text(add); !slices.Equal(got, wantText) {
		t.Errorf("got the text %q, want %q", got, wantText)
	}
}

func TestSyntaxErrorCostsOneBody(t *testing.T) {
	loader, tree := load(t, gotool.Command{Dir: edited(t, "+= n", "+= * / n")})
	lib := tree.Package(libPath)
	scenario.Must(t, loader.Model(t.Context(), lib.Funcs))
	if lib.Func("(*Counter).Add").Lines != nil || lib.Func("New").Lines == nil {
		t.Error("want no lines for the broken function, and lines for its neighbour")
	}
	if len(lib.Unmodelled) != 1 || !strings.HasPrefix(lib.Unmodelled[0], libPath+"/a.go:15:") {
		t.Errorf("got the problems %q, want one at a.go:15", lib.Unmodelled)
	}
}

func TestFileThatChangesIsNotModelled(t *testing.T) {
	dir := scenario.Extract(t, project)
	loader, tree := load(t, gotool.Command{Dir: dir})
	scenario.Must(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte("package main\n"), 0o666))
	scenario.Must(t, loader.Model(t.Context(), tree.Main.Funcs))
	if tree.Main.Func("main").Lines != nil || len(tree.Main.Unmodelled) != 1 {
		t.Errorf("got the problems %q, want one, and no lines", tree.Main.Unmodelled)
	}
}

func TestModelStopsWhenCanceled(t *testing.T) {
	loader, tree := load(t, gotool.Command{Dir: scenario.Extract(t, project)})
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := loader.Model(canceled, tree.Main.Funcs); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestUnknownPlatform(t *testing.T) {
	_, err := source.Load(t.Context(), gotool.Command{Dir: scenario.Extract(t, project), GOOS: "linus"}, ".")
	if err == nil || !strings.Contains(err.Error(), "linus") {
		t.Errorf("got %v, want an error that names the platform", err)
	}
}

func TestTagsApplyToBothTrees(t *testing.T) {
	dir, oldDir := scenario.Extract(t, project), edited(t, "+= n", "-= n")
	for tags, included := range map[string]bool{"other": false, "other,extra": true} {
		loader, today := load(t, gotool.Command{Dir: dir, Tags: tags})
		old, err := loader.OldTree(t.Context(), []source.Root{{Module: mainPath, Folder: source.Folder{Path: oldDir}}}, mainPath)
		scenario.Must(t, err)
		for side, lib := range map[string]*source.Package{"today": today.Package(libPath), "old": old.Package(libPath)} {
			hasFunc := lib.Func("Extra") != nil
			if hasFunc != included || lib.Compiles("extra.go") != included || lib.Excludes("extra.go") == included {
				t.Errorf("%s, with the tags %q: extra.go should be included: %t", side, tags, included)
			}
		}
	}
}

func TestOldTreeSharesWhatIsUnchanged(t *testing.T) {
	loader, today := load(t, gotool.Command{Dir: scenario.Extract(t, project)})
	oldDir := edited(t, "small = iota", "small = iota\n\tmedium")
	scenario.Must(t, os.Remove(filepath.Join(oldDir, "go.mod"))) // An old tree need not build.
	old, err := loader.OldTree(t.Context(), []source.Root{{Module: mainPath, Folder: source.Folder{Path: oldDir}}}, mainPath)
	scenario.Must(t, err)

	// The main package has the same text, but imports one that differs.
	for path, want := range map[string]bool{"runtime": true, mainPath + "/steady": true, libPath: false, mainPath: false} {
		if shared := old.Package(path) == today.Package(path); shared != want {
			t.Errorf("%s: shared is %t, want %t", path, shared, want)
		}
	}
	if !old.Owns(old.Package(mainPath+"/steady")) || old.Owns(old.Package("runtime")) {
		t.Error("want the old tree to own its unchanged package, and not the runtime")
	}
	if p := old.Package(mainPath + "/../m/steady"); p != nil {
		t.Errorf("a path with .. gives the package %s", p.Path)
	}

	main := old.Main.Func("main")
	scenario.Must(t, loader.Model(t.Context(), []*ssacfg.Func{main}))
	if want := "+3 " + libLink + ".Keep[go.shape.[2]int]"; !slices.Contains(staticCalls(main), want) {
		t.Errorf("got the old calls %q, want %q among them", staticCalls(main), want)
	}
}

// The loader knows the package from another command, and no tree of today has outlined it yet.
func TestOldTreeImportsWhatTodayDoesNot(t *testing.T) {
	const usesIO = "package main\n\nimport (\n\t\"bufio\"\n\t\"io\"\n)\n\nfunc main() { io.WriteString(new(bufio.Writer), \"x\") }\n"
	dir := scenario.Extract(t, "-- go.mod --\nmodule m\n\ngo 1.26\n-- a/main.go --\npackage main\n\nfunc main() {}\n-- b/main.go --\n"+usesIO)
	oldDir := scenario.Extract(t, "-- a/main.go --\npackage main\n\nimport \"bufio\"\n\nfunc main() { new(bufio.Writer).Flush() }\n")
	loader, err := source.Load(t.Context(), gotool.Command{Dir: dir}, "./...")
	scenario.Must(t, err)
	old, err := loader.OldTree(t.Context(), []source.Root{{Module: "m", Folder: source.Folder{Path: oldDir}}}, "m/a")
	scenario.Must(t, err)
	scenario.Must(t, loader.Model(t.Context(), old.Main.Funcs))
	if old.Main.Context() == 0 {
		t.Error("the old package has no context")
	}

	other, err := loader.Tree(loader.Matched[1])
	scenario.Must(t, err)
	scenario.Must(t, loader.Model(t.Context(), other.Main.Funcs))
	if got, want := staticCalls(other.Main.Func("main")), []string{"+0 io.WriteString"}; !slices.Equal(got, want) {
		t.Errorf("the other command calls %q, want %q", got, want)
	}
}

// Each command's refresh opens the repository and closes it again, and they share the old packages.
func TestOldTreeOfASecondCommand(t *testing.T) {
	const command = "package main\n\nfunc main() {}\n\nfunc gone() {}\n"
	dir := scenario.Extract(t, "-- go.mod --\nmodule m\n\ngo 1.26\n-- a/main.go --\n"+command+"-- b/main.go --\n"+command)
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm old"} {
		cmd := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		cmd.Dir = dir
		scenario.Must(t, cmd.Run())
	}
	scenario.Rewrite(t, dir, func(_, text string) string { return strings.Replace(text, "func gone() {}", "", 1) })
	loader, err := source.Load(t.Context(), gotool.Command{Dir: dir}, "./...")
	scenario.Must(t, err)
	for _, main := range []string{"m/a", "m/b"} {
		repo, err := git.Open(t.Context(), dir)
		scenario.Must(t, err)
		commit, err := repo.Resolve(t.Context(), "HEAD")
		scenario.Must(t, err)
		old, err := loader.OldTree(t.Context(), []source.Root{{Module: "m", Folder: source.Folder{Path: ".", Commit: &commit}}}, main)
		scenario.Must(t, err)
		if old.Main.Func("gone") == nil {
			t.Errorf("the old %s is not that of the commit", main)
		}
		repo.Close()
	}
}

// A refresh skips work by these hashes, so each must notice the edits that it
// stands for. It must not notice others, nor the folder that the project is in.
func TestHashesUnderEdits(t *testing.T) {
	type hashes struct {
		tree                  uint64
		mainText, mainContext ssacfg.Hash
	}
	hash := func(dir string) hashes {
		loader, tree := load(t, gotool.Command{Dir: dir})
		_, text := loader.Origin(tree.Main.Func("main"))
		return hashes{tree.Sum(), text, tree.Main.Context()}
	}
	type changed struct{ tree, mainText, mainContext bool }
	before := hash(scenario.Extract(t, project))
	for _, test := range []struct {
		name, old, new string
		want           changed
	}{
		{"nothing", "func main", "func main", changed{}},
		{"its own body", "steady.One()", "steady.One() + 1", changed{tree: true, mainText: true}},
		{"a body in an import", "+= n", "-= n", changed{tree: true}},
		{"a type in an import", "[large]int", "[large]uint", changed{tree: true, mainContext: true}},
	} {
		after := hash(edited(t, test.old, test.new))
		got := changed{after.tree != before.tree, after.mainText != before.mainText, after.mainContext != before.mainContext}
		if got != test.want {
			t.Errorf("%s: changed %+v, want %+v", test.name, got, test.want)
		}
	}
}
