package timing

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for a build. It ends at once, and its
// result is its arguments and the number of cores that it may use.
func TestMain(m *testing.M) {
	switch os.Getenv("TIMING_TEST_JOB") {
	case "":
		os.Exit(m.Run())
	case "fail":
		fmt.Fprintln(os.Stderr, "out of luck")
		os.Exit(1)
	default:
		fmt.Println(os.Args[1:], "on", runtime.NumCPU())
	}
}

func TestExecute(t *testing.T) {
	if err := CheckSystem(); err != nil {
		t.Skip(err)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	builds := []build{{name: "without PGO", executable: self}, {name: "with a.pgo", executable: self}}
	t.Setenv("TIMING_TEST_JOB", "work")
	runs, err := execute(t.Context(), builds)
	if err != nil {
		t.Fatal(err)
	}
	for i, b := range builds {
		if want := "[-for 500ms] on 1\n"; runs[i].name != b.name || runs[i].output != want {
			t.Errorf("the build %s gives %+v, want the output %q", b.name, runs[i], want)
		}
	}

	missing := build{name: "with b.pgo", executable: filepath.Join(t.TempDir(), "missing")}
	if _, err := execute(t.Context(), append(builds, missing)); err == nil || !strings.Contains(err.Error(), "starting the build with b.pgo") {
		t.Errorf("a missing executable gives %v", err)
	}
	t.Setenv("TIMING_TEST_JOB", "fail")
	if _, err := execute(t.Context(), builds); err == nil || !strings.Contains(err.Error(), "out of luck") {
		t.Errorf("a program that fails gives %v", err)
	}
}

func TestTimesPerJob(t *testing.T) {
	baseline := run{"without PGO", "result 7\nBenchmarkJob 4 9 ns/op\n", time.Second}
	got, err := timesPerJob([]run{baseline, {"with a.pgo", "result 7\nBenchmarkJob 10 3 ns/op\n", 2 * time.Second}})
	if want := []time.Duration{250 * time.Millisecond, 200 * time.Millisecond}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
	for output, want := range map[string]string{
		"result 8\nBenchmarkJob 4\n":          `with a.pgo printed "result 8\n", but the build without PGO`,
		"result 7\n":                          "the number of jobs",
		"result 7\nBenchmarkJob 0\n":          "the number of jobs",
		"result 7\nBenchmarkJob 5000000000\n": "too short to time",
	} {
		_, err := timesPerJob([]run{baseline, {"with a.pgo", output, time.Second}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the output %q gives %v, want %q", output, err, want)
		}
	}
}
