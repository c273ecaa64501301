package source

import (
	"go/build"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// ofOneFile returns a package of one file, and a loader that has never run the go command.
func ofOneFile(t *testing.T, src []byte) *Package {
	t.Helper()
	l := &Loader{
		Env:   gotool.Env{GOARCH: "amd64"},
		decls: map[*ssacfg.Func]*decl{}, bodies: map[*ssacfg.Func]inliner.Body{},
	}
	dir := t.TempDir()
	scenario.Must(t, os.WriteFile(filepath.Join(dir, "p.go"), src, 0o666))
	p := &Package{Path: "p", Dir: dir, loader: l, folder: Folder{Path: dir}, files: []*file{{name: "p.go"}}}
	scenario.Must(t, p.index())
	p.Name = p.files[0].Package
	return p
}

// modelled models every function of a file. It returns the names of those that get a body.
func modelled(t *testing.T, src []byte) (p *Package, names []string) {
	t.Helper()
	p = ofOneFile(t, src)
	scenario.Must(t, p.loader.Model(t.Context(), p.Funcs))
	for _, fault := range p.Unmodelled {
		if strings.Contains(fault, "internal error") {
			t.Fatalf("%s\n%s", fault, src)
		}
	}
	for _, f := range p.Funcs {
		if f.Lines != nil {
			names = append(names, f.Name)
		}
	}
	return p, names
}

func realFiles(t testing.TB) [][]byte {
	var files [][]byte
	for _, name := range []string{"container/list/list.go", "sort/search.go", "slices/iter.go", "strings/replace.go", "go/token/position.go"} {
		src, err := os.ReadFile(filepath.Join(build.Default.GOROOT, "src", name))
		scenario.Must(t, err)
		files = append(files, src)
	}
	return files
}

// slips are what a half-finished edit leaves in a line.
var slips = []string{"{", "}", "(", ")", "[", `"`, "if x {", "func(", "for range", "+ *", "case", "x.", "<<<<<<< HEAD", "go ", "type T", ",,"}

func TestASlipCostsOnlyItsFunction(t *testing.T) {
	const slipsPerFile = 60
	r := rand.New(rand.NewPCG(1, 1))
	for _, src := range realFiles(t) {
		whole, sound := modelled(t, src)
		lines := strings.SplitAfter(string(src), "\n")
		for range slipsPerFile {
			victim := whole.Funcs[r.IntN(len(whole.Funcs))]
			if victim.Span < 2 {
				continue
			}
			at, edited := victim.Start+r.IntN(victim.Span-1), slices.Clone(lines)
			switch line := lines[at]; r.IntN(3) {
			case 0:
				edited[at] = "\n"
			case 1:
				edited[at] = line[:r.IntN(len(line))] + "\n"
			default:
				edited[at] = "\t" + slips[r.IntN(len(slips))] + line
			}
			_, left := modelled(t, []byte(strings.Join(edited, "")))
			for _, name := range sound {
				if name != victim.Name && !slices.Contains(left, name) {
					t.Fatalf("changing line %d of %s from %q to %q has cost %s", at+1, victim.Name, lines[at], edited[at], name)
				}
			}
		}
	}
}

func TestLineBreakAfterKeyword(t *testing.T) {
	for _, declaration := range []string{"type (\nT struct\n{ a int }\n)", "type T chan\nint", "var (\nT func\n()\n)"} {
		p, names := modelled(t, []byte("package p\n"+declaration+"\nfunc F() { _ = new(T) }\n"))
		if faults := slices.Concat(p.Unparsed, p.Unmodelled); len(faults) > 0 || !slices.Contains(names, "p.F") {
			t.Errorf("%q gives the bodies %q and the faults %q", declaration, names, faults)
		}
	}
}

// Before Go 1.22, all the iterations of a loop shared its variable.
func TestFileKeepsItsLanguageVersion(t *testing.T) {
	const loop = "package p\nfunc g(*int)\nfunc F(n int) {\nfor i := 0; i < n; i++ {\ng(&i)\n}\n}\n"
	hash := func(constraint string) ssacfg.Hash {
		p, _ := modelled(t, []byte("//go:build "+constraint+"\n\n"+loop))
		return p.Func("F").Strict
	}
	if hash("go1.21") == hash("go1.22") || hash("go1.22") != hash("linux") {
		t.Error("want the loop to be modelled in another way before Go 1.22, and only then")
	}
}

func FuzzModel(f *testing.F) {
	for _, src := range realFiles(f) {
		f.Add(src)
	}
	f.Fuzz(func(t *testing.T, src []byte) { modelled(t, src) })
}

func TestPanicCostsOnlyItsPackage(t *testing.T) {
	src := []byte("package p\n\nfunc F() {}\n")
	sound := ofOneFile(t, src)
	failing := &Package{Path: "q", Name: "p", loader: sound.loader, Dir: sound.Dir, folder: sound.folder, files: []*file{{name: "p.go"}}}
	scenario.Must(t, failing.index())
	failing.folder.Commit = new(git.Commit) // It has no repository, so reading from it panics.
	scenario.Must(t, sound.loader.Model(t.Context(), slices.Concat(failing.Funcs, sound.Funcs)))
	if sound.Func("F").Lines == nil {
		t.Error("the other package has no body")
	}
	if want := "q: internal error in git."; len(failing.Unmodelled) != 1 || !strings.HasPrefix(failing.Unmodelled[0], want) {
		t.Errorf("got the faults %q, want one that starts with %q", failing.Unmodelled, want)
	}
}
