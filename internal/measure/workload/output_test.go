package workload

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOutput(t *testing.T) {
	text := "goos: linux\r\nBenchmarkA\nBenchmarkA/n=1#01 \t  20\t 1.50 ns/op\t 3 B/op\r\n" +
		strings.Repeat("x", 3*maxLineSize) + "\nprintedBenchmarkB-8 7 2 hits/op\nBenchmarkC 0 1 ns/op\nBenchmarking 100 200 byte records\n\nPASS"
	for _, size := range []int{1, 7, len(text)} {
		var o output
		for part := range slices.Chunk([]byte(text), size) {
			if n, err := o.Write(part); n != len(part) || err != nil {
				t.Fatalf("Write gives %d, %v", n, err)
			}
		}
		o.flush()
		if diff := cmp.Diff([]Result{{"BenchmarkA/n=1#01", 20, 30}, {"BenchmarkB-8", 7, 0}}, o.results); diff != "" {
			t.Errorf("results (-want +got):\n%s", diff)
		}
		if diff := cmp.Diff([]string{strings.Repeat("x", maxLineSize), "BenchmarkC 0 1 ns/op", "Benchmarking 100 200 byte records", "PASS"}, o.last); diff != "" {
			t.Errorf("the last lines (-want +got):\n%s", diff)
		}
	}
}

func TestExcerptOfPanic(t *testing.T) {
	var o output
	fmt.Fprint(&o, "starting\npanic: no luck\n\n"+strings.Repeat("main.f()\n", 20))
	if got := o.excerpt(); got != "panic: no luck" {
		t.Errorf("got %q", got)
	}
}

func TestPattern(t *testing.T) {
	if got, want := BenchmarkArgs("BenchmarkA/f(x)|y/1.5", 1)[2], `-test.bench=^BenchmarkA$/^f\(x\)\|y$/^1\.5$`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestResultOf(t *testing.T) {
	run := Run{Results: []Result{{Name: "BenchmarkA/a/b-2", Iterations: 1}, {Name: "BenchmarkA/a-2", Iterations: 2}}}
	if got, ok := run.ResultOf("BenchmarkA/a"); !ok || got.Iterations != 2 {
		t.Errorf("got %v, %v, want the second result", got, ok)
	}
	if got, ok := run.ResultOf("BenchmarkA"); ok {
		t.Errorf("got %v, want none", got)
	}
}
