package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/check"
)

// This file words the last lines of a report.

var faultMeanings = map[check.Fault]string{
	check.Empty:     "is empty: restore it from git, or add a recording with pgorefresh record",
	check.Unrelated: "is of another program: restore the right one from git, or make one with pgorefresh record",
	check.Stale:     "is too stale: run pgorefresh and commit the result",
	check.Decayed:   "lacks too much of its plan: run pgorefresh and commit the result",
	check.Missing:   "lacks too many of today's hot calls: add a recording with pgorefresh record",
	check.Old:       "is too old: add a recording with pgorefresh record",
	check.Lost:      "has lost too much",
}

// outcome says what has become of the file, or gives the verdict of a check.
func (r Result) outcome(st style) string {
	inputs := st.quote(strings.Join(r.Inputs, ", "))
	switch c := r.Check; {
	case r.failed():
		return inputs + " " + faultMeanings[c.Faults[0]]
	case c != nil && r.Hot.Checked() == 0:
		return inputs + " could not be checked"
	case c != nil:
		return inputs + " is within the limits"
	case r.Written && r.Refreshes == 0:
		return "wrote " + st.quote(r.Output) + " for " + targetWords(r.Target, st) + ": " + r.why()
	case r.Written:
		return "wrote " + st.quote(r.Output) + ": " + r.why()
	case r.empty():
		return inputs + " is left alone"
	case !r.Changed && len(r.Inputs) > 1 && r.Output != "":
		return st.quote(r.Output) + " is up to date"
	case !r.Changed:
		return inputs + " is up to date"
	case r.Output != "":
		return st.quote(r.Output) + " is left alone (-n)"
	}
	return "no file was changed"
}

var whyMeanings = map[bridge.Why]string{
	bridge.WhyFirst:      "this is its first refresh",
	bridge.WhyRecordings: "its recordings have changed",
	bridge.WhySettings:   "its settings have changed",
	bridge.WhyMatcher:    "an earlier release had matched it",
	bridge.WhyEvidence:   "more is now known of the profiled code",
	bridge.WhyCalls:      "calls have moved in the code",
	bridge.WhyNested:     "functions have moved in their files",
	bridge.WhyPlan:       "other calls are now worth inlining, or safe to",
}

// why says why a file was written.
func (r Result) why() string {
	replaces := slices.ContainsFunc(r.Dropped, func(d bridge.Recording) bool { return d.Dropped == bridge.DroppedReplaced })
	switch {
	case r.JoinsSides:
		return "it joins the two sides of the merge"
	case replaces && r.Record == nil:
		return "the input replaces its recordings; pgorefresh record -i would add to them"
	case r.Record != nil:
		return "it has new samples"
	case r.Tune != nil && r.Tune.Changes != nil:
		return "tuning has found a faster build"
	}
	return cmp.Or(whyMeanings[r.Why], "it is a copy of the input, which is up to date")
}

// next says what to do with the result, or returns "".
func (r Result) next(st style) string {
	switch {
	case r.Conflict || r.failed() || r.empty() || (r.Bench != nil && r.Bench.Refresh.Percent < 0):
		return ""
	case r.Written && !r.InPlace:
		return "next: build with " + st.command("go build -pgo="+ShellWord(r.Output))
	case r.Written && r.Tune != nil:
		return "next: commit it"
	case r.Written:
		return "next: commit it; go build uses it, and " + st.command("pgorefresh bench") + " measures the CPU time that it saves"
	case r.Optimized.Gained.Total() > 0:
		return "next: run pgorefresh and commit the result"
	}
	return ""
}

// warning says what to do about a merge conflict or about too much lost weight. It is empty if there is neither.
func (r Result) warning(st style) string {
	limit := check.DefaultLimits.Lost
	if r.Check != nil {
		limit = r.Check.MaxLost
	}
	switch lost := pct(r.Lost) + " of the profile"; {
	case r.Conflict && r.Output != "" && (r.Written || !r.Changed):
		return "mark the merge conflict as resolved: " + st.quote("git add "+ShellWord(r.Output))
	case r.JoinsSides:
		return "the profile is in a merge conflict, and these figures are of both sides together; run pgorefresh to join them"
	case r.Lost <= limit:
		return ""
	case len(r.Likely) > 0:
		return lost + " is lost: accept the likely renames that are right, or else record a new profile"
	case r.Incomplete:
		return lost + " is lost, but the profiled source was not at hand: refresh with the whole git history or with -old, or else record a new profile"
	default:
		return "record a new profile: no refresh can bring back " + lost
	}
}

// Row prints a result in one line, for a run over several packages. Its first column is as wide as width.
func (p Printer) Row(r Result, width int) {
	status, words := green.of("ok  "), optimizedWords(r.Optimized.After)+" optimized"
	switch {
	case r.failed():
		status, words = red.of("FAIL"), faultMeanings[r.Check.Faults[0]]+" (stale "+pct(r.Stale)+", lost "+pct(r.Lost)+")"
	case r.Hot.Checked() == 0:
		status, words = yellow.of("?   "), r.headline()
	case r.Written:
		words = "wrote " + r.Output + ": " + changeWords(r.Optimized)
	case r.Changed:
		words = "a refresh would give " + changeWords(r.Optimized)
	}
	p.line(status, plain.of("  %-*s  %s", width, r.title(), words))
	if warning := r.warning(plainStyle); warning != "" {
		p.line(yellow.of("      %s", warning))
	}
}

// Verdict prints the last line of a run over several packages, some of which may have failed to give a result.
func (p Printer) Verdict(results []Result, failed int) {
	var parts []string
	say := func(n int, what string) {
		if n > 0 {
			parts = append(parts, strconv.Itoa(n)+" "+what)
		}
	}
	count := func(is func(Result) bool) int {
		return len(results) - len(slices.DeleteFunc(slices.Clone(results), is))
	}
	passed := func(r Result) bool { return r.Check != nil && r.Check.OK }
	say(failed, "failed")
	say(count(Result.failed), "did not pass")
	say(count(func(r Result) bool { return passed(r) && r.Hot.Checked() == 0 }), "could not be checked")
	say(count(func(r Result) bool { return r.Written }), "written")
	say(count(func(r Result) bool { return passed(r) && r.Hot.Checked() > 0 }), "within the limits")
	say(count(func(r Result) bool { return r.Check == nil && !r.Written }), "left as they were")
	say(count(func(r Result) bool { return !r.failed() && !r.Written && r.Optimized.Gained.Total() > 0 }), "would gain calls if you run pgorefresh")
	verdict := bold.of("%s: %s", plural(len(results)+failed, "profile"), strings.Join(parts, ", "))
	if count(func(r Result) bool { return r.Written && r.InPlace }) > 0 {
		verdict.text += "; next: commit them"
	}
	if failed+count(Result.failed) > 0 {
		verdict.color = red
	}
	p.line(verdict)
}
