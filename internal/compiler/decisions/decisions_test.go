package decisions

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/compiletest"
)

func parse(t testing.TB, text string) []Decision {
	t.Helper()
	list, err := Parse(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func TestCompiler(t *testing.T) {
	const pkg, prefix = "example.com/app.v2", "example.com/app%2ev2."
	const run, generic = prefix + "Run", prefix + "generic[go.shape.struct { A int }]"
	w := edges.Weights{{Caller: run, Offset: 5, Callee: prefix + "small"}: 10} // inlined anyway
	callees := []string{prefix + "big", prefix + "(*box).Size", "unicode/utf8.RuneLen", generic, prefix + "recursive"}
	for i, callee := range callees {
		w[edges.Edge{Caller: run, Offset: i + 1, Callee: callee}] = 10
	}
	want := []Decision{
		{Inline, pkg, "app.go", 6, run, prefix + "big"},
		{Devirtualize, pkg, "app.go", 7, "", "(*box).Size"},
		{Devirtualize, pkg, "app.go", 8, "", "utf8.RuneLen"},
		{Inline, pkg, "app.go", 9, run, generic},
		{Inline, pkg, "app.go", 10, run, prefix + "recursive"},
	}
	for name, tc := range map[string]compiletest.Toolchain{"default": "", "next": compiletest.Next} {
		t.Run(name, func(t *testing.T) {
			out := tc.Compile(t, "testdata/app", compiletest.Profile(t, w), strings.Fields(Flags)...)
			got := parse(t, out)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("(-want +got):\n%s\nin:\n%s", diff, out)
			}
			for i, d := range got {
				for j, callee := range callees {
					if d.Calls(callee) != (i == j) {
						t.Errorf("%v: Calls(%q) = %v", d, callee, i != j)
					}
				}
			}
		})
	}
	if got := parse(t, compiletest.Compile(t, "testdata/app", "", strings.Fields(Flags)...)); len(got) > 0 {
		t.Errorf("without a profile: %v", got)
	}
}

const output = `go: downloading example.com/m v1.0.0
# example.com/z [example.com/z.test]
hot-budget check allows inlining for call example.com/yaml.v3.(*P).Scan (cost 90) at C:\a b\z.go:7 in function example.com/z.F
C:\a b\z.go:7: inlining call to yaml.(*P).Scan
hot-budget check allows inlining for call math/rand/v2.N (cost 90) at z.go:8:2 in function example.com/z.F.func1#AAAAAAAAAAA=#
z.go:8:2: inlining call to "math/rand/v2".N with score 12
# example.com/cmd
hot-budget check allows inlining for call main.refused (cost 90) at ./a.go:3:2 in function main.f
./a.go:3:2: inlining call to other
hot-budget check allows inlining for call main.U.M (cost 90) at ./a.go:3:2 in function main.f
./a.go:3:2: inlining call to T.M
hot-budget check allows inlining for call main.g (cost 90) at ./a.go:4:2 in function main.f
./a.go:5:2: inlining call to g
hot-budget check allows inlining for call bytes.Cut (cost 90) at ./a.go:10:2 in function main.f
./a.go:10:2: inlining call to bytes.Cut
hot-budget check allows inlining for call bytes.Cut (cost 90) at ./a.go:10:9 in function main.f
./a.go:10:9: inlining call to bytes.Cut
./a.go:9:4: PGO devirtualizing function call m["a to b"] to T.M`

func TestParse(t *testing.T) {
	want := []Decision{
		{Devirtualize, "example.com/cmd", "./a.go", 9, "", "T.M"},
		{Inline, "example.com/cmd", "./a.go", 10, "main.f", "bytes.Cut"},
		{Inline, "example.com/z", `C:\a b\z.go`, 7, "example.com/z.F", "example.com/yaml%2ev3.(*P).Scan"},
		{Inline, "example.com/z", "z.go", 8, "example.com/z.F.func1", "math/rand/v2.N"},
	}
	for name, text := range map[string]string{
		"plain":     output,
		"CRLF":      strings.ReplaceAll(output, "\n", "\r\n"),
		"long line": strings.Repeat("x", 5<<20) + "\n" + output,
	} {
		if diff := cmp.Diff(want, parse(t, text)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	broken := errors.New("broken")
	if _, err := Parse(iotest.ErrReader(broken)); !errors.Is(err, broken) {
		t.Errorf("got %v, want the reader's error", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(output)
	f.Add("a.go:99999999999999999999: PGO devirtualizing function call f to \"")
	f.Fuzz(func(t *testing.T, text string) {
		list := parse(t, text)
		for i, d := range list {
			if d.File == "" || d.Line < 0 || d.Callee == "" || i > 0 && Compare(list[i-1], d) >= 0 {
				t.Errorf("decision %d of %v is incomplete or out of order", i, list)
			}
			d.Calls(d.Package + "." + d.Callee) // must not panic
		}
		if crlf := parse(t, strings.ReplaceAll(text, "\n", "\r\n")); !slices.Equal(list, crlf) {
			t.Errorf("with CRLF: %v, want %v", crlf, list)
		}
	})
}
