package bridge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
)

// A synthetic is a generated program at two versions, with a profile of the first.
type synthetic struct {
	old, new strings.Builder
	profile  profile.Profile
	line     int // the last one written to old
}

func newSynthetic() *synthetic {
	s := &synthetic{profile: profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}}}
	s.write("package main\nvar sink int\nfunc main() {}\n", "")
	return s
}

// write adds text to both versions, or two texts to one each, and returns the
// line at which the old one starts.
func (s *synthetic) write(old, new string) (start int) {
	if new == "" {
		new = old
	}
	s.old.WriteString(old)
	s.new.WriteString(new)
	start, s.line = s.line+1, s.line+strings.Count(old, "\n")
	return start
}

func (s *synthetic) function(name string, start int) *profile.Function {
	fn := &profile.Function{ID: uint64(len(s.profile.Function) + 1), Name: "main." + name, Filename: "main.go", StartLine: int64(start)}
	s.profile.Function = append(s.profile.Function, fn)
	return fn
}

// sample records a call at the given line.
func (s *synthetic) sample(caller *profile.Function, line int, callee *profile.Function) {
	sample := &profile.Sample{Value: []int64{1}}
	for _, l := range []profile.Line{{Function: callee, Line: callee.StartLine}, {Function: caller, Line: int64(line)}} {
		id := uint64(len(s.profile.Location) + 1)
		s.profile.Location = append(s.profile.Location, &profile.Location{ID: id, Address: id, Line: []profile.Line{l}})
		sample.Location = append(sample.Location, s.profile.Location[id-1])
	}
	s.profile.Sample = append(s.profile.Sample, sample)
}

// renamed generates n functions that are all renamed, each called by the next.
func renamed(n int) *synthetic {
	s := newSynthetic()
	callee := s.function("step0", s.write("func step0(int) {}\n", "func stage0(int) {}\n"))
	for i := 1; i <= n; i++ {
		const body = "func %[1]s%[2]d(v int) {\n%[4]sif v > %[2]d {\nsink += v * %[2]d\n}\n%[1]s%[3]d(v)\n}\n"
		start := s.write(fmt.Sprintf(body, "step", i, i-1, ""), fmt.Sprintf(body, "stage", i, i-1, "\n"))
		caller := s.function(fmt.Sprint("step", i), start)
		s.sample(caller, start+4, callee)
		callee = caller
	}
	return s
}

// manyBranches generates one function with n branches, a tenth of them edited,
// and the given number of samples in each.
func manyBranches(n, samples int) *synthetic {
	s := newSynthetic()
	callee := s.function("leaf", s.write("func leaf(int) {}\n", ""))
	caller := s.function("run", s.write("func run(v int) {\n", ""))
	for i := range n {
		text, edited := fmt.Sprintf("if v == %d {\nleaf(v)\n}\n", i), ""
		if i%10 == 0 {
			edited = fmt.Sprintf("if v == -%d {\nsink++\nleaf(v)\n}\n", i)
		}
		start := s.write(text, edited)
		for range samples {
			s.sample(caller, start+1, callee)
		}
	}
	s.write("}\n", "")
	return s
}

// manyClosures generates one function with n closures, before which there is a new one today.
func manyClosures(n int) *synthetic {
	s := newSynthetic()
	callee := s.function("leaf", s.write("func leaf(int) {}\nfunc add(func(int)) {}\n", ""))
	s.write("func run() {\n", "func run() {\nadd(func(int) {})\n")
	for i := range n {
		start := s.write(fmt.Sprintf("add(func(v int) {\nleaf(v + %d)\n})\n", i), fmt.Sprintf("add(func(v int) {\n\nleaf(v + %d)\n})\n", i))
		s.sample(s.function(fmt.Sprint("run.func", i+1), start), start+1, callee)
	}
	s.write("}\n", "")
	return s
}

func (s *synthetic) refresh(tb testing.TB) func() {
	var dirs [2]string
	for i, text := range []string{s.old.String(), s.new.String()} {
		dirs[i] = tb.TempDir()
		for name, content := range map[string]string{"go.mod": "module example.com/m\n\ngo 1.26\n", "main.go": text} {
			if err := os.WriteFile(filepath.Join(dirs[i], name), []byte(content), 0o666); err != nil {
				tb.Fatal(err)
			}
		}
	}
	return func() {
		_, report, err := bridge.Refresh(tb.Context(), &s.profile, bridge.Options{Dir: dirs[1], Old: dirs[0]})
		if err != nil {
			tb.Fatal(err)
		}
		if report.After != 100 || report.Before > 50 {
			tb.Fatalf("the fit went from %.1f%% to %.1f%%, want all of a stale profile back", report.Before, report.After)
		}
	}
}

func TestGeneratedCode(t *testing.T) {
	renamed(200).refresh(t)()
	manyBranches(200, 1).refresh(t)()
	manyClosures(300).refresh(t)()
}

// BenchmarkScale shows what ten times the input costs.
func BenchmarkScale(b *testing.B) {
	for _, kind := range []struct {
		name     string
		size     int
		generate func(n int) *synthetic
	}{
		{"samples", 50_000, func(n int) *synthetic { return manyBranches(100, n/100) }},
		{"renames", 2000, renamed},
		{"closures", 500, manyClosures},
		{"blocks", 2000, func(n int) *synthetic { return manyBranches(n/2, 1) }},
	} {
		for _, n := range []int{kind.size, 10 * kind.size} {
			b.Run(fmt.Sprintf("%s=%d", kind.name, n), func(b *testing.B) {
				refresh := kind.generate(n).refresh(b)
				b.ReportAllocs()
				for b.Loop() {
					refresh()
				}
			})
		}
	}
}
