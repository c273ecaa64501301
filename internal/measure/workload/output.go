package workload

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Result is a line of a benchmark.
type Result struct {
	Name       string // as printed, such as "BenchmarkParse/small"
	Iterations int
	Timed      time.Duration // of all the iterations, by the benchmark's own clock; 0 if it does not say
}

// testArgs returns the arguments with which a test binary runs the benchmarks that a pattern selects, and no test.
func testArgs(pattern string, iterations int) []string {
	// Without -test.v, what a benchmark prints would come between its name and its result.
	return []string{"-test.run=^$", "-test.v", "-test.bench=" + pattern, fmt.Sprintf("-test.benchtime=%dx", iterations)}
}

// Benchmarks returns the benchmarks of a test binary that a pattern selects. It runs each once,
// since only that shows its sub-benchmarks. With one processor, their names have no suffix.
func (in Invocation) Benchmarks(ctx context.Context, pattern string) ([]Result, error) {
	in.Args = append(testArgs(pattern, 1), "-test.cpu=1")
	run, err := in.Run(ctx)
	return run.Results, err
}

// NoMatch returns the error for a pattern with which no benchmark gave a result.
func NoMatch(pattern string) error {
	return fmt.Errorf("%w that matches %q and is not skipped", ErrNoBenchmarks, pattern)
}

// BenchmarkArgs returns the arguments with which a test binary runs just one benchmark.
func BenchmarkArgs(benchmark string, iterations int) []string {
	levels := strings.Split(benchmark, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return testArgs(strings.Join(levels, "/"), iterations)
}

// ResultOf returns the result of a benchmark, whose name may have the number of processors after it.
func (r Run) ResultOf(benchmark string) (Result, bool) {
	named := regexp.MustCompile("^" + regexp.QuoteMeta(benchmark) + `(-\d+)?$`)
	i := slices.IndexFunc(r.Results, func(result Result) bool { return named.MatchString(result.Name) })
	if i < 0 {
		return Result{}, false
	}
	return r.Results[i], true
}

// What is kept of a stream, however much the workload prints.
const (
	maxLineSize = 4096
	keptLines   = 4
)

// rateComplaint is what the runtime prints when a profile is started at another rate than its own. That is no fault of the workload's.
const rateComplaint = "runtime: cannot set cpu profile rate until previous profile has finished."

// An output is a stream of the workload.
type output struct {
	results []Result
	first   string   // the first line that is not a result, which often says what is wrong with the arguments
	last    []string // the latest lines that are not results
	crash   string   // the first line of a panic or a fatal error, which the stacks would push out
	line    []byte   // the start of the current line
}

func (o *output) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		o.line = append(o.line, part[:min(len(part), maxLineSize-len(o.line))]...)
		if bytes.HasSuffix(part, []byte("\n")) {
			o.flush()
		}
	}
	return len(data), nil
}

// flush ends the current line.
func (o *output) flush() {
	line := string(bytes.TrimSpace(o.line))
	o.line = o.line[:0]
	if result, ok := parseResult(line); ok {
		o.results = append(o.results, result)
		return
	}
	if o.crash == "" && (strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")) {
		o.crash = line
	}
	if line != "" && line != rateComplaint {
		o.first, o.last = cmp.Or(o.first, line), append(o.last[max(0, len(o.last)+1-keptLines):], line)
	}
}

// excerpt returns the lines that are likeliest to say why the workload failed.
func (o *output) excerpt() string {
	const maxSize = 300
	lines := o.last
	if o.first != "" && !slices.Contains(lines, o.first) {
		lines = append([]string{o.first, "..."}, lines...)
	}
	text := cmp.Or(o.crash, strings.Join(lines, "; "))
	return text[:min(len(text), maxSize)]
}

// resultLine matches a result. The code that is measured may have printed the start of the line.
var resultLine = regexp.MustCompile(`(Benchmark(?:[^\sa-z]\S*)?)\s+([1-9]\d{0,9})\s+(?:([\d.]+) ns/op|[\d.]+ \S+)`)

func parseResult(line string) (Result, bool) {
	if !strings.Contains(line, "Benchmark") { // This spares most lines the slower match.
		return Result{}, false
	}
	fields := resultLine.FindStringSubmatch(line)
	if fields == nil {
		return Result{}, false
	}
	iterations, err := strconv.Atoi(fields[2])
	nanoseconds, _ := strconv.ParseFloat(fields[3], 64) // A benchmark may leave out that unit.
	return Result{Name: fields[1], Iterations: iterations, Timed: time.Duration(nanoseconds * float64(iterations))}, err == nil
}
