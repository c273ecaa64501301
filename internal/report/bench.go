package report

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
)

// This file shows the result of the bench command.

var buildMeanings = map[timing.BuildName]string{
	timing.Off:       "no PGO",
	timing.Recorded:  "recordings as taken",
	timing.Current:   "current profile",
	timing.Refreshed: "refreshed profile",
}

var turnsMeanings = map[timing.Reason]string{
	timing.Asked:        "as -alternate asks",
	timing.CannotPin:    "since this system cannot pin a process to a core",
	timing.SeveralCores: "since the workload uses several cores (-alternate=false measures it on one)",
	timing.MayWrite:     "since the program may write files (-alternate=false runs them at once all the same)",
	timing.Clash:        "since the workload fails or ends early beside a copy of itself",
}

func savingWords(s timing.Saving) string { return fmt.Sprintf("%.1f%% ±%.1f", s.Percent, s.Margin) }

// direction says whether a saving is resolved, and which way.
func direction(s timing.Saving) span {
	switch {
	case !s.Resolved():
		return span{plain, "not resolved"}
	case s.Percent > 0:
		return span{green, "faster"}
	}
	return span{red, "slower"}
}

// resultWords says what PGO is worth with the refreshed profile, and how much of that pgorefresh adds.
func resultWords(c *timing.Comparison) string {
	refreshed := c.Builds[slices.IndexFunc(c.Builds, func(b timing.BuildResult) bool { return b.Name == timing.Refreshed })].Saving
	words := fmt.Sprintf("the refreshed profile saves %s of the CPU time (%s), and %s against the recordings as they were taken (%s)",
		savingWords(refreshed), direction(refreshed).text, savingWords(c.Added), direction(c.Added).text)
	if c.Same && !c.Added.Resolved() {
		words += "; a larger -budget narrows the margins"
	}
	return words
}

// refreshWords says what one more refresh is worth.
func refreshWords(c *timing.Comparison) string {
	luck := ""
	if c.Refresh.Percent*c.ShuffledRefresh.Percent < 0 {
		luck = "; that may be the luck of this order, since shuffled it saves " + savingWords(c.ShuffledRefresh)
	}
	switch {
	case c.Same:
		return ""
	case !c.Resolved:
		return "what a refresh changes is not resolved: it saves " + savingWords(c.Refresh) + " of the current build's CPU time; a larger -budget narrows the margin"
	case c.Refresh.Percent > 0:
		return "a refresh makes the program faster: it saves " + savingWords(c.Refresh) + " of the current build's CPU time" + luck
	}
	more := timing.Saving{Percent: -c.Refresh.Percent, Margin: c.Refresh.Margin}
	return "a refresh makes the program slower: it takes " + savingWords(more) + " more CPU time than the current build" + cmp.Or(luck, "; try pgorefresh tune")
}

// methodWords says how a comparison was measured.
func methodWords(c *timing.Comparison) string {
	what := "the program"
	if c.Workloads[0].Benchmark != "" {
		what = plural(len(c.Workloads), "benchmark")
	}
	var turns timing.Reason
	alternating := 0
	for _, w := range c.Workloads {
		if w.Alternating != "" {
			turns = w.Alternating
			alternating++
		}
	}
	how := turnsWords(turns)
	if 0 < alternating && alternating < len(c.Workloads) {
		how = fmt.Sprintf("%d of them %s", alternating, how)
	}
	return fmt.Sprintf("%s of %s, %s; 95%% margins", plural(c.Rounds, "round"), what, how)
}

func turnsWords(turns timing.Reason) string {
	if turns == "" {
		return "side by side on one core"
	}
	return "in alternating runs with wider margins, " + turnsMeanings[turns]
}

// benchmarkName names a benchmark together with its package.
func benchmarkName(pkg, name string) string { return path.Base(pkg) + "." + name }

func benchSections(c *timing.Comparison, st style) []section {
	if c == nil {
		return nil
	}
	off := c.Builds[0]
	builds := section{label: "bench", headings: []string{"Build", "CPU time saved, as shipped:", "", "Shuffled:", "Executable"}}
	builds.add(cells(buildMeanings[off.Name], "", "", "", fmt.Sprintf("%d bytes", off.Size))...)
	// The build with the recordings is the last in JSON, but the table goes from the oldest profile to the newest.
	for _, b := range slices.Concat(c.Builds[len(c.Builds)-1:], c.Builds[1:len(c.Builds)-1]) {
		size := strings.Replace(fmt.Sprintf("%d bytes (%+.1f%%)", b.Size, percent(b.Size-off.Size, off.Size)), "-0.0", "+0.0", 1)
		if b.Name != timing.Refreshed || !c.Same {
			builds.add(slices.Concat(cells(buildMeanings[b.Name]), savingSpans(b.Saving), cells(savingWords(b.Shuffled), size))...)
		}
	}
	each := section{label: "each", headings: []string{"Current:", "", "Refreshed:", "", "Benchmark"}}
	if len(c.Workloads) > 1 {
		for _, w := range c.Workloads {
			each.add(slices.Concat(savingSpans(w.Current), savingSpans(w.Refreshed), cells(st.quote(benchmarkName(w.Package, w.Benchmark))))...)
		}
	}
	return []section{
		builds, each, {label: "measured", text: methodWords(c)},
		{text: `"shuffled" is the mean over random orders of the functions: free of one order's luck, but scattered functions can raise it`},
		{label: "result", text: resultWords(c), color: cmp.Or(direction(c.Added).color, bold)},
		{text: refreshWords(c), color: cmp.Or(direction(c.Refresh).color, bold)},
	}
}

func savingSpans(s timing.Saving) []span {
	return []span{{direction(s).color, savingWords(s)}, direction(s)}
}

// Benchstat writes the CPU time of each build in each round, in the format of Go's benchmarks.
// The key "pgo" names the build.
func Benchstat(w io.Writer, results []Result) error {
	var text strings.Builder
	text.WriteString("tool: pgorefresh\n")
	for _, r := range results {
		for _, job := range r.Bench.Workloads {
			for _, b := range r.Builds {
				fmt.Fprintf(&text, "\npkg: %s\npgo: %s\n", Plain(job.Package), b.Name)
				for _, took := range job.Times[b.Name] {
					fmt.Fprintf(&text, "%s 1 %.6g ns/op\n", Plain(cmp.Or(job.Benchmark, "BenchmarkProgram")), took)
				}
			}
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}
