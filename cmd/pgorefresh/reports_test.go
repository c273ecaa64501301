package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/report"
	"github.com/pgorefresh/pgorefresh/internal/verify"
)

// shiftedSource has one call that is too costly to inline unless it is hot.
const shiftedSource = `package main

func main() {
	// This line is newer than the profile.
	println(big(3))
}

func big(n int) int { return opaque(n) + opaque(n+1) + opaque(n+2) }

//go:noinline
func opaque(n int) int { return n }
`

// shiftedModule writes a module with a command in each folder. Their profiles
// miss main's call of big by a line, and have main call the other functions too.
func shiftedModule(t *testing.T, folders []string, others ...string) string {
	root := t.TempDir()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.WriteFile(filepath.Join(root, "go.mod"), []byte("module example.com/app\n\ngo 1.26\n"), 0o666))
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}}
	frame := func(name string, start, line int64) *profile.Location {
		f := &profile.Function{ID: uint64(len(p.Function) + 1), Name: name, Filename: "example.com/app/main.go", StartLine: start}
		loc := &profile.Location{ID: f.ID, Line: []profile.Line{{Function: f, Line: line}}}
		p.Function, p.Location = append(p.Function, f), append(p.Location, loc)
		return loc
	}
	p.Sample = []*profile.Sample{{Value: []int64{90}, Location: []*profile.Location{frame("main.big", 7, 7), frame("main.main", 3, 4)}}}
	for _, name := range others {
		p.Sample = append(p.Sample, &profile.Sample{Value: []int64{10}, Location: []*profile.Location{frame("main.opaque", 10, 10), frame(name, 20, 21)}})
	}
	for _, folder := range folders {
		dir := filepath.Join(root, folder)
		must(os.MkdirAll(dir, 0o777))
		must(os.WriteFile(filepath.Join(dir, "main.go"), []byte(shiftedSource), 0o666))
		must(pgofile.Write(filepath.Join(dir, profileName), p))
	}
	return root
}

func runWanting(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if got := run(t.Context(), args, &out, &errs); got != status {
		t.Fatalf("pgorefresh %q: status %d, want %d\n%s%s", args, got, status, &out, &errs)
	}
	return out.String(), errs.String()
}

func fileText(t *testing.T, elements ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elements...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestReportFiles(t *testing.T) {
	dir := shiftedModule(t, []string{"a", "b"}, "main.<script>|`\x1b")
	check := []string{"check", "-C", dir, "-old", "none", "-v", "-markdown", "r.md", "-html", "r.html"}
	t.Setenv("GITHUB_STEP_SUMMARY", "")
	stdout, stderr := runWanting(t, exitStale, check...)
	runWanting(t, exitStale, check...)
	once := fileText(t, dir, "r.md")
	for form, text := range map[string]string{"text": stdout + stderr, "Markdown": once, "HTML": fileText(t, dir, "r.html")} {
		if strings.Count(text, "is too stale") != 2 || !strings.Contains(text, "example.com/app/b") || strings.Contains(text, "\x1b") || !strings.Contains(text, "x1b") {
			t.Errorf("%s: want two verdicts and the name escaped, got:\n%s", form, text)
		}
	}
	t.Setenv("GITHUB_STEP_SUMMARY", filepath.Join(dir, "r.md"))
	if runWanting(t, exitStale, check...); fileText(t, dir, "r.md") != once+once {
		t.Error("the step's summary was not appended to")
	}

	before := fileText(t, dir, "a", profileName)
	for file, want := range map[string]string{"a/default.pgo": "is a profile", "missing/r.html": "folder that exists"} {
		if _, stderr := runWanting(t, exitFailure, "-n", "-C", dir, "-old", "none", "-html", file, "./a"); !strings.Contains(stderr, want) {
			t.Errorf("-html %s: got %q, want %q", file, stderr, want)
		}
	}
	if fileText(t, dir, "a", profileName) != before {
		t.Error("a report replaced the profile")
	}
}

func TestVerifyWithCompiler(t *testing.T) {
	if testing.Short() {
		t.Skip("each profile recompiles the runtime")
	}
	dir, scratch := shiftedModule(t, []string{"."}), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	before := fileText(t, dir, profileName)
	for _, off := range []bool{false, true} {
		stdout, _ := runWanting(t, exitOK, "verify", "-json", "-C", dir, "-old", "none", fmt.Sprintf("-off=%v", off))
		var got report.Result
		if err := json.Unmarshal([]byte(stdout), &got); err != nil {
			t.Fatal(err)
		}
		size := got.Verify.Size
		if size == nil || size.Before == 0 || size.After == 0 {
			t.Errorf("-off=%v: the executable's size is %+v", off, size)
		}
		want := &verify.Result{Off: off, Refreshed: verify.Counts{Inlinings: 1}, Gained: []verify.Change{{
			Kind: "inline", Package: "example.com/app", File: "example.com/app/main.go", Line: 5, Caller: "main.main", Callee: "main.big", Weight: 90,
		}}}
		// The figures depend on the platform and the release of Go.
		if diff := cmp.Diff(want, got.Verify, cmpopts.IgnoreFields(verify.Result{}, "Size", "Frames")); diff != "" {
			t.Errorf("-off=%v: %s", off, diff)
		}
	}
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 || fileText(t, dir, profileName) != before {
		t.Errorf("verify changed the profile, or left %v (%v)", left, err)
	}

	// The runtime is in the cache now, so this build fails at once.
	if err := os.WriteFile(filepath.Join(dir, "broken.go"), []byte("package main\n\nvar _ = missing\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, stderr := runWanting(t, exitFailure, "verify", "-C", dir, "-old", "none"); !strings.Contains(stderr, "broken.go:3:9: undefined: missing") {
		t.Errorf("a program that does not compile gives %q", stderr)
	}
}
