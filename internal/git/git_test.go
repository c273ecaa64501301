package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

const epoch = 1_700_000_000

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t testing.TB, dir, stdin string, args ...string) string {
	t.Helper()
	cmd := command(t.Context(), dir, args...)
	cmd.Env = append(cmd.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file", "GIT_NO_LAZY_FETCH=0")
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// A script is input for git fast-import.
type script struct {
	strings.Builder
	commits int
}

// commit adds a commit, an hour after the last and with its number for a
// subject. Files come as path and content; a content "-> x" makes a link.
func (s *script) commit(branch string, files ...string) {
	subject := strconv.Itoa(s.commits)
	fmt.Fprintf(s, "commit refs/heads/%s\ncommitter test <test@example.com> %d +0000\ndata %d\n%s\n",
		branch, hour(s.commits).Unix(), len(subject), subject)
	for f := range slices.Chunk(files, 2) {
		mode := "644"
		content, link := strings.CutPrefix(f[1], "-> ")
		if link {
			mode = "120000"
		}
		fmt.Fprintf(s, "M %s inline %s\ndata %d\n%s\n", mode, f[0], len(content), content)
	}
	s.commits++
}

func hour(n int) time.Time { return time.Unix(epoch+int64(n)*3600, 0).UTC() }

func (s *script) build(t testing.TB, initFlags ...string) string {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir := t.TempDir()
	run(t, dir, "", append([]string{"init", "-q", "-b", "main"}, initFlags...)...)
	run(t, dir, s.String(), "fast-import", "--quiet")
	run(t, dir, "", "reset", "-q", "--hard")
	return dir
}

func open(t testing.TB, dir string) *Repo {
	t.Helper()
	r, err := Open(t.Context(), dir)
	must(t, err)
	t.Cleanup(r.Close)
	return r
}

// counter returns n commits. Commit i sets app/a.go to i/period, and commit
// profileAt adds the profile.
func counter(n, period, profileAt int) *script {
	s := new(script)
	for i := range n {
		files := []string{"app/a.go", strconv.Itoa(i / period)}
		if i == profileAt {
			files = append(files, "app/default.pgo", "profile")
		}
		s.commit("main", files...)
	}
	return s
}

// exactly scores only the wanted content, giving the search no slope to follow.
func exactly(want int) []Probe {
	return []Probe{{Paths: []string{"gone/a.go", "app/a.go"}, Score: func(b []byte) float64 {
		if string(b) == strconv.Itoa(want) {
			return 1
		}
		return 0
	}}}
}

// closeTo scores a content higher the nearer it is to want.
func closeTo(want int, path string) Probe {
	return Probe{Paths: []string{path}, Score: func(b []byte) float64 {
		var n int
		_, _ = fmt.Sscan(string(b), &n)
		return 1 / float64(1+max(n-want, want-n))
	}}
}

// workTree stands for the work tree where the number of a commit is expected.
const workTree = -1

// number returns the number that a script gave to a commit.
func number(c Commit) int {
	if c.Hash == "" {
		return workTree
	}
	return int(c.committed-epoch) / 3600
}

func checkSearch(t *testing.T, r *Repo, path string, recorded time.Time, probes []Probe, want int) {
	t.Helper()
	found, err := r.Search(t.Context(), path, recorded, probes)
	must(t, err)
	if number(found) != want {
		t.Errorf("found commit %d, want %d", number(found), want)
	}
}

const profile = "app/default.pgo"

var never time.Time

func TestSearchWindows(t *testing.T) {
	dir := counter(1500, 1, 700).build(t)
	run(t, dir, "", "tag", "v1", "HEAD~1166")
	r := open(t, dir)
	for _, want := range []int{700, 688, 620, 710, 1490, 333} {
		checkSearch(t, r, profile, never, exactly(want), want)
	}
	must(t, r.Partial())
	checkSearch(t, r, "", hour(210), exactly(201), 201)
	for _, want := range []int{0, 123, 1077} {
		checkSearch(t, r, profile, never, []Probe{closeTo(want, "app/a.go")}, want)
	}
}

func TestSearchTies(t *testing.T) {
	dir := counter(40, 10, 25).build(t)
	r := open(t, dir)
	checkSearch(t, r, profile, never, nil, 25)
	checkSearch(t, r, profile, never, exactly(2), 25)
	checkSearch(t, r, profile, never, exactly(1), 19)
	checkSearch(t, r, profile, never, exactly(3), 30)
	checkSearch(t, r, "untracked.pgo", never, nil, workTree)
	checkSearch(t, r, "--all", never, exactly(2), 29)

	must(t, os.WriteFile(filepath.Join(dir, profile), []byte("recorded again"), 0o666))
	checkSearch(t, r, profile, never, exactly(2), 29)
	checkSearch(t, r, profile, never, exactly(3), workTree)
}

func TestSearchScoresOnceAndFirstPath(t *testing.T) {
	s := new(script)
	s.commit("main", "second.go", "x")
	s.commit("main", "other", "")
	s.commit("main", "first.go", "y", "second.go", "hidden")
	var seen []string
	probe := Probe{Paths: []string{"first.go", "second.go"}, Score: func(b []byte) float64 {
		seen = append(seen, string(b))
		return float64(len(b))
	}}
	checkSearch(t, open(t, s.build(t)), "", never, []Probe{probe}, workTree)
	if !slices.Equal(seen, []string{"y", "x", "y"}) {
		t.Errorf("scored %q, want y and x, and then the work tree's y", seen)
	}
}

func TestSearchAfterSquash(t *testing.T) {
	s := counter(3, 1, 2)
	s.commit("topic", "app/a.go", "77")
	s.commit("topic", "app/a.go", "78")
	dir := s.build(t)
	checkSearch(t, open(t, dir), profile, never, exactly(77), 3)

	run(t, dir, "", "checkout", "-q", "topic")
	run(t, dir, "", "checkout", "-q", "main")
	run(t, dir, "", "branch", "-D", "topic") // only the reflog knows it now
	checkSearch(t, open(t, dir), profile, never, exactly(77), 3)
}

func TestProfileInLFS(t *testing.T) {
	s := new(script)
	s.commit("main", profile, fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize 4\n", sha256.Sum256([]byte("real"))))
	s.commit("main", "other", "")
	dir := s.build(t)
	must(t, os.WriteFile(filepath.Join(dir, profile), []byte("real"), 0o666))
	checkSearch(t, open(t, dir), profile, never, nil, 0)
}

func TestIncompleteClones(t *testing.T) {
	origin := counter(30, 1, 20).build(t)
	run(t, origin, "", "config", "uploadpack.allowFilter", "true")
	for _, flag := range []string{"--depth=3", "--filter=blob:none", "--filter=tree:0"} {
		t.Run(flag, func(t *testing.T) {
			dir := t.TempDir()
			run(t, dir, "", "clone", "-q", "--no-local", flag, origin, ".")
			before := run(t, dir, "", "count-objects", "-v")
			r := open(t, dir)
			checkSearch(t, r, profile, never, exactly(29), 29)
			if r.Partial() == nil {
				t.Error("the clone is taken to be whole")
			}
			found, err := r.Search(t.Context(), profile, never, exactly(20))
			must(t, err)
			if content, _ := found.ReadFile("app/a.go"); string(content) == "20" {
				t.Error("found a version that the clone lacks")
			}
			if after := run(t, dir, "", "count-objects", "-v"); after != before {
				t.Errorf("the search fetched objects:\n%s\nthen\n%s", before, after)
			}
		})
	}
}

func TestOpen(t *testing.T) {
	dir := counter(1, 1, 0).build(t)
	empty := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(empty))
	t.Setenv("GIT_DIR", ".git") // as in a hook
	want, err := filepath.EvalSymlinks(dir)
	must(t, err)
	if r := open(t, filepath.Join(dir, "app")); r.Root != want {
		t.Errorf("Root = %s, want %s", r.Root, want)
	}
	refused := func(why, dir string) {
		if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want the cause %q", err, why)
		}
	}
	refused("no git repository", empty)
	run(t, empty, "", "init", "-q")
	refused("no commit", empty)
	t.Setenv("PATH", empty)
	refused("no git command", dir)
}

func TestResolve(t *testing.T) {
	dir := counter(3, 1, 0).build(t)
	run(t, dir, "", "-c", "user.name=test", "-c", "user.email=test@example.com", "tag", "-am", "release", "v1", "HEAD~")
	r := open(t, dir)
	for _, rev := range []string{"HEAD~", "v1", ":/^1"} {
		if c, err := r.Resolve(t.Context(), rev); err != nil || number(c) != 1 {
			t.Errorf("Resolve(%q) = %+v, %v; want commit 1", rev, c, err)
		}
	}
	for _, rev := range []string{"", "nothing", "--all", "^HEAD", "HEAD:app", "HEAD~..HEAD", "a\nHEAD", strings.Repeat("1", 40)} {
		if c, err := r.Resolve(t.Context(), rev); err == nil {
			t.Errorf("Resolve(%q) = %+v, want an error", rev, c)
		}
	}
}

func TestFiles(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		s := new(script)
		s.commit("main", "a/b c.go", "old", "a.go", "", "a/d/e.go", "deep")
		s.commit("main", "a/b c.go", "new", "l/in", "-> ../a/d", "l/out", "-> ../../a.go", "l/abs", "-> /a.go", "l/loop", "-> loop")
		r := open(t, s.build(t, "--object-format="+format))
		files := func(rev string) Commit {
			c, err := r.Resolve(t.Context(), rev)
			must(t, err)
			return c
		}
		old, now := files("HEAD~"), files("HEAD")
		for dir, want := range map[string]string{".": "[a a.go]", "a": "[b c.go d]", "a.go": "[]"} {
			if got, err := old.List(dir); err != nil || fmt.Sprint(got) != want {
				t.Errorf("%s holds %s, %v; want %s", dir, got, err, want)
			}
		}
		for name, want := range map[string]string{"a/b c.go": "new", "l/in/e.go": "deep", "l/out": "", "l/abs": "", "l/loop": "", "a.go/x": "", "a": "", "../a.go": ""} {
			got, err := now.ReadFile(name)
			if string(got) != want || (want == "") != errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s holds %q, %v; want %q", name, got, err, want)
			}
		}
		r.Close()
		if _, err := old.ReadFile("a.go"); !errors.Is(err, fs.ErrClosed) {
			t.Errorf("after Close: got %v, want ErrClosed", err)
		}
	}
}

func TestVersions(t *testing.T) {
	s := new(script)
	for _, content := range []string{"a", "b", "b", "c", "b"} {
		s.commit("main", "go.mod", content)
	}
	r := open(t, s.build(t))
	for limit, want := range map[int]string{2: "[b c]", 9: "[b c b a]"} {
		if got := r.Versions(t.Context(), "go.mod", limit); fmt.Sprintf("%s", got) != want {
			t.Errorf("limit %d: got %s; want %s", limit, got, want)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, err := Open(ctx, counter(20, 1, 0).build(t))
	must(t, err)
	defer r.Close()
	calls := 0
	_, err = r.Search(ctx, profile, never, []Probe{{Paths: []string{"app/a.go"}, Score: func([]byte) float64 {
		calls++
		cancel()
		return 0
	}}})
	if !errors.Is(err, context.Canceled) || calls != 1 {
		t.Errorf("got %v after %d scores, want cancellation after 1", err, calls)
	}
	if _, err := r.objects.out.ReadByte(); err == nil {
		t.Error("git cat-file still answers")
	}
}

// BenchmarkSearch probes 200 files of 20 kB in 20,000 commits. The profile is
// as far back as it can be, and the profiled commit is in no window.
func BenchmarkSearch(b *testing.B) {
	const commits, files, profiled = 20_000, 200, 7_777
	path := func(i int) string { return fmt.Sprintf("internal/p%d/f%d.go", i%20, i%files) }
	body := strings.Repeat("\n// a line of source", 1000)
	s := new(script)
	s.commit("main", profile, "profile")
	for i := 1; i < commits; i++ {
		s.commit("main", path(i), strconv.Itoa(i)+body)
	}
	var probes []Probe
	for i := range files {
		probes = append(probes, closeTo(profiled-i, path(profiled-i)))
	}
	dir := s.build(b)
	for b.Loop() {
		r := open(b, dir)
		found, err := r.Search(b.Context(), profile, never, probes)
		r.Close()
		if err != nil || number(found) != profiled {
			b.Fatalf("found %+v, %v; want commit %d", found, err, profiled)
		}
	}
}
