package main

import (
	"bytes"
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

	"github.com/google/pprof/profile"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/pgorefresh/pgorefresh/internal/dev/compiletest"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"pgorefresh": main})
}

// TestScripts runs the scenarios in testdata/script. They are offline, with an
// empty module cache, and have these variables and the commands below:
//
//	$ROOT       this module
//	$EXAMPLE    the example pair
//	$REFRESHED  a file with what "calls" prints for the example once refreshed
//	$PROXY      the URL of the module proxy that "publish" fills
//	$MODULES    the URL of a proxy with this module's dependencies
//
// The condition [long] is [compiletest.Long].
func TestScripts(t *testing.T) {
	out, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOROOT").Output()
	scenario.Must(t, err)
	goenv := strings.Split(strings.ReplaceAll(string(out), "\r", ""), "\n")
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars,
				"ROOT="+scenario.Root, "EXAMPLE="+scenario.Example.Path(""),
				"REFRESHED="+filepath.Join(scenario.Root, "cmd", "pgorefresh", "testdata", "example.calls"),
				"PROXY="+fileURL(filepath.Join(env.WorkDir, ".proxy")), "MODULES="+fileURL(filepath.Join(goenv[1], "cache", "download")),
				"PATH="+filepath.Join(goenv[2], "bin")+string(filepath.ListSeparator)+env.Getenv("PATH"),
				"GOCACHE="+goenv[0], "GOPATH="+filepath.Join(env.WorkDir, ".gopath"),
				"GOPROXY=off", "GOSUMDB=off", "GOFLAGS=-modcacherw", "GOTOOLCHAIN=local", "GOENV=off",
				"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CEILING_DIRECTORIES="+filepath.Dir(env.WorkDir),
				"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
			)
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "long" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return compiletest.Long(), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"calls": scripted(1, printCalls), "commit": scripted(0, commit), "edit": scripted(3, editFile), "exits": scripted(2, exits),
			"forge": scripted(3, forge), "publish": scripted(2, publish), "record": scripted(2, recordProfile), "size": scripted(2, atMostHalf),
			"readme": scripted(1, readme), "stamp": scripted(1, stamp), "step": scripted(3, step),
			"untouched": scripted(1, untouched), "use": scripted(2, use),
		},
	})
}

func fileURL(path string) string {
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/")
}

// scripted makes a script command that takes at least n arguments.
func scripted(n int, do func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < n {
			ts.Fatalf("the command takes %d arguments and cannot be negated", n)
		}
		do(ts, args)
	}
}

// exits STATUS PROGRAM ARGS runs a program and checks its exit status.
func exits(ts *testscript.TestScript, args []string) {
	status := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(*exec.ExitError) //nolint:errorlint // it is not wrapped
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// use FROM TO replaces the Go files and go.mod in folder TO with those in FROM.
func use(ts *testscript.TestScript, args []string) {
	from, to := ts.MkAbs(args[0]), ts.MkAbs(args[1])
	ts.Check(os.MkdirAll(to, 0o777))
	entries, err := os.ReadDir(from)
	ts.Check(err)
	for _, e := range entries {
		if name := e.Name(); name == "go.mod" || strings.HasSuffix(name, ".go") {
			ts.Check(os.WriteFile(filepath.Join(to, name), []byte(ts.ReadFile(filepath.Join(from, name))), 0o666))
		}
	}
}

// edit FILE OLD NEW replaces every OLD in a file. In both, \n is a line break.
func editFile(ts *testscript.TestScript, args []string) {
	text, old, with := ts.ReadFile(args[0]), strings.ReplaceAll(args[1], `\n`, "\n"), strings.ReplaceAll(args[2], `\n`, "\n")
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, old, with)), 0o666))
}

// commit [VAR] commits everything and sets VAR to the commit's short hash.
func commit(ts *testscript.TestScript, args []string) {
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", "change"))
	if len(args) > 0 {
		ts.Check(ts.Exec("git", "rev-parse", "--short=12", "HEAD"))
		ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
	}
}

func save(ts *testscript.TestScript, file string, p *profile.Profile) {
	data, err := pgofile.Encode(p)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(file), data, 0o666))
}

// record DIR FILE [BUILD FLAGS] writes a profile of a program; see [scenario.Record].
func recordProfile(ts *testscript.TestScript, args []string) {
	env := os.Environ()
	for _, name := range []string{"PATH", "GOCACHE", "GOPATH", "GOMODCACHE", "GOPROXY", "GOSUMDB", "GOFLAGS", "GOTOOLCHAIN", "GOENV"} {
		env = append(env, name+"="+ts.Getenv(name))
	}
	p, err := scenario.Record(ts.MkAbs(args[0]), env, args[2:]...)
	ts.Check(err)
	save(ts, args[1], p)
}

// calls FILE prints the measured edges that are neither parked nor made by the runtime, whether or not they are withheld.
func printCalls(ts *testscript.TestScript, args []string) {
	p, err := pgofile.Read(ts.MkAbs(args[0]))
	ts.Check(err)
	var calls []string
	parked := recording.Parked(p)
	for e, weight := range recording.Measured(p) {
		if weight > parked[e] && !strings.HasPrefix(e.Caller, "runtime.") {
			calls = append(calls, fmt.Sprintf("%s %+d %s\n", e.Caller, e.Offset, e.Callee))
		}
	}
	slices.Sort(calls)
	fmt.Fprint(ts.Stdout(), strings.Join(calls, ""))
}

// forge FILE OLD NEW replaces text in a profile's names, paths and comments.
// forge FILE -label KEY=VALUE labels every sample.
// forge FILE -drop starts|addresses|counts drops its start lines, its addresses or its first sample type.
// forge FILE -later DURATION moves its time.
func forge(ts *testscript.TestScript, args []string) {
	p, err := pgofile.Read(ts.MkAbs(args[0]))
	ts.Check(err)
	if args[1] == "-later" {
		later, err := time.ParseDuration(args[2])
		ts.Check(err)
		p.TimeNanos += int64(later)
	}
	if args[1] == "-drop" && args[2] == "counts" {
		p.SampleType = p.SampleType[1:]
		for _, s := range p.Sample {
			s.Value = s.Value[1:]
		}
	}
	if args[1] == "-drop" && args[2] == "addresses" {
		p.Mapping = nil
		for _, loc := range p.Location {
			loc.Mapping, loc.Address = nil, 0
		}
	}
	if key, value, _ := strings.Cut(args[2], "="); args[1] == "-label" {
		for _, s := range p.Sample {
			s.Label = map[string][]string{key: {value}}
		}
	}
	for i, comment := range p.Comments {
		p.Comments[i] = strings.ReplaceAll(comment, args[1], args[2])
	}
	for _, fn := range p.Function {
		if args[1] == "-drop" && args[2] == "starts" {
			fn.StartLine = 0
		}
		for _, text := range []*string{&fn.Name, &fn.SystemName, &fn.Filename} {
			*text = strings.ReplaceAll(*text, args[1], args[2])
		}
	}
	save(ts, args[0], p)
}

// size SMALL LARGE checks that one profile is at most half of another, comments aside.
func atMostHalf(ts *testscript.TestScript, args []string) {
	var sizes [2]int
	for i := range sizes {
		p, err := pgofile.Read(ts.MkAbs(args[i]))
		ts.Check(err)
		p.Comments = nil
		data, err := pgofile.Encode(p)
		ts.Check(err)
		sizes[i] = len(data)
	}
	if 2*sizes[0] > sizes[1] {
		ts.Fatalf("%s has %d bytes and %s has %d", args[0], sizes[0], args[1], sizes[1])
	}
}

var longAgo = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func stampOf(ts *testscript.TestScript, file string) string {
	return filepath.Join(ts.Getenv("WORK"), ".stamp-"+filepath.Base(file))
}

// stamp FILE keeps a copy of a file and backdates it.
func stamp(ts *testscript.TestScript, args []string) {
	ts.Check(os.WriteFile(stampOf(ts, args[0]), []byte(ts.ReadFile(args[0])), 0o666))
	ts.Check(os.Chtimes(ts.MkAbs(args[0]), longAgo, longAgo))
}

// untouched FILE checks that a file was not written since it was stamped.
func untouched(ts *testscript.TestScript, args []string) {
	info, err := os.Stat(ts.MkAbs(args[0]))
	ts.Check(err)
	if !info.ModTime().Equal(longAgo) || ts.ReadFile(args[0]) != ts.ReadFile(stampOf(ts, args[0])) {
		ts.Fatalf("%s was written", args[0])
	}
}

// publish DIR MODULE@VERSION puts a folder's Go files on $PROXY, without the tests.
func publish(ts *testscript.TestScript, args []string) {
	path, version, _ := strings.Cut(args[1], "@")
	from, staged := ts.MkAbs(args[0]), filepath.Join(ts.Getenv("WORK"), ".staged", args[1])
	ts.Check(fs.WalkDir(os.DirFS(from), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && slices.Contains([]string{".git", "testdata"}, d.Name()):
			return fs.SkipDir
		case d.IsDir():
			return os.MkdirAll(filepath.Join(staged, name), 0o777)
		case d.Name() == ".git":
			// In a linked work tree this is a file, which would lead git from the copy to the real repository.
			return nil
		case strings.HasSuffix(name, "_test.go") || !d.Type().IsRegular():
			return nil
		}
		return os.WriteFile(filepath.Join(staged, name), []byte(ts.ReadFile(filepath.Join(from, name))), 0o666)
	}))
	var archive bytes.Buffer
	ts.Check(zip.CreateFromDir(&archive, module.Version{Path: path, Version: version}, staged))
	dir := filepath.Join(ts.Getenv("WORK"), ".proxy", path, "@v")
	ts.Check(os.MkdirAll(dir, 0o777))
	for name, text := range map[string]string{
		version + ".zip": archive.String(), version + ".mod": ts.ReadFile(filepath.Join(from, "go.mod")),
		version + ".info": fmt.Sprintf(`{"Version":%q}`, version), "list": version + "\n",
	} {
		ts.Check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
}
