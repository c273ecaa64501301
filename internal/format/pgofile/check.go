package pgofile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
)

// Check returns an error unless p is a well-formed CPU profile with usable
// values, within the limits on stacks and names. It accepts a profile without
// samples, and functions without start lines. Its errors name no file.
func Check(p *profile.Profile) error {
	if err := p.CheckValid(); err != nil {
		return damaged(err)
	}
	index, ok := edges.ValueIndex(p)
	if !ok {
		index, ok = PerfIndex(p)
	}
	if !ok && len(p.SampleType) > 0 {
		return fmt.Errorf("is %s, not a CPU profile; %s", kindOf(p), recordAdvice)
	}
	if err := checkSamples(p, index); err != nil {
		return err
	}
	return checkNames(p)
}

// perfTime matches the sample types that perf_to_profile makes of the events that measure
// CPU time, such as "cycles:u_sample" and "cpu_core/cycles/P_sample".
var perfTime = regexp.MustCompile(`^(\w+/)?(cycles|cpu-cycles|ref-cycles|cpu-clock|task-clock)(([:/].*)?_sample|(:\w+)?)$`)

// PerfIndex returns the index of the value that counts the samples of CPU time in a profile from Linux's perf.
func PerfIndex(p *profile.Profile) (int, bool) {
	i := slices.IndexFunc(p.SampleType, func(t *profile.ValueType) bool {
		return perfTime.MatchString(t.Type) && !strings.HasSuffix(t.Type, "_event")
	})
	return max(i, 0), i >= 0
}

// kindOf names a profile that is not a CPU profile.
func kindOf(p *profile.Profile) string {
	for _, t := range p.SampleType {
		switch t.Type {
		case "alloc_objects", "alloc_space", "inuse_objects", "inuse_space":
			return "a heap profile"
		case "contentions", "delay":
			return "a block or mutex profile"
		case "goroutine", "goroutines", "goroutineleak":
			return "a goroutine profile"
		}
	}
	first := p.SampleType[0]
	if event, fromPerf := strings.CutSuffix(first.Type, "_sample"); fromPerf {
		return fmt.Sprintf("a profile of perf's event %.60q in place of cycles or cpu-clock", event)
	}
	return fmt.Sprintf("a profile of %.60q", first.Type+"/"+first.Unit)
}

func checkSamples(p *profile.Profile, index int) error {
	var total int64
	for _, s := range p.Sample {
		depth := 0
		for _, loc := range s.Location {
			depth += max(1, len(loc.Line))
		}
		if depth > maxStackDepth {
			return fmt.Errorf("has a stack of %d frames, over the limit of %d; %s", depth, maxStackDepth, recordAdvice)
		}
		if s.Value[index] < 0 {
			return errors.New("has negative values, which push real calls out of the hot set; use a recording, not a difference made with -base or -diff_base")
		}
		total = count.Add(total, s.Value[index])
	}
	switch {
	case total == math.MaxInt64 || edgesOverflow(p, index):
		return errors.New("has values so large that their sum overflows; scale them down with go tool pprof -proto -divide_by")
	case total == 0 && len(p.Sample) > 0:
		return errors.New("has samples whose values are all zero; record again while the program is busy")
	}
	return nil
}

// edgesOverflow reports whether the edges weigh too much together, though the samples do not.
func edgesOverflow(p *profile.Profile, index int) bool {
	var total int64
	for _, end := range edges.LeafEnds(p.Sample, index) {
		edges.Walk(end.Sample, func(_, _ edges.Frame) { total = count.Add(total, end.Weight) })
	}
	return total == math.MaxInt64
}

func checkNames(p *profile.Profile) error {
	lineBreak := false
	for _, f := range p.Function {
		if n := max(len(f.Name), len(f.SystemName), len(f.Filename)); n > maxNameLength {
			return fmt.Errorf("function %.60q has a name or file name of %d bytes, over the limit of %d; %s", f.Name, n, maxNameLength, recordAdvice)
		}
		lineBreak = lineBreak || strings.Contains(f.Name, "\n")
	}
	if !lineBreak {
		return nil
	}
	// The toolchain passes edges on as lines of text. Other frames do no harm.
	for _, e := range edges.Of(p).Sorted() {
		for _, name := range []string{e.Caller, e.Callee} {
			if strings.Contains(name, "\n") {
				return fmt.Errorf("function %.60q has a line break in its name, which the compiler cannot read; %s", name, recordAdvice)
			}
		}
	}
	return nil
}
