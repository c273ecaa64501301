package report

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/match"
)

// The phrases in this file are shared by every form of report. They are not
// escaped; each form does that in its own way.

var qualityMeanings = [...]string{
	match.Precise:   "the call is where it was",
	match.Adjusted:  "the call moved or was renamed, and was followed",
	match.Guessed:   "a weak match",
	match.Unmatched: "no place in today's code",
	match.Unchecked: "the code cannot be seen, so it is passed through",
}

var reasonMeanings = map[match.Reason]string{
	match.Forced:     "given with -rename",
	match.SameName:   "the name is the same",
	match.Receiver:   "its receiver's type was renamed, or became a pointer or a value",
	match.Moved:      "its package or module moved",
	match.Position:   "found by its place among the closures or init functions",
	match.StrictHash: "the operations and operands are the same",
	match.LooseHash:  "the kinds of operation are the same",
	match.CallNames:  "it calls the same functions",
	match.CallGraph:  "found through its callers or callees",
	match.Exchanged:  "it and another function have exchanged names",
	match.NearName:   "the name is near",
	match.SameLines:  "it has many of the same lines",
}

// A segment is a share of a weight, and a part of a bar on the page.
type segment struct {
	Class, Meaning string  // a quality, "fits" or "stale"
	Start, Share   float64 // percentages
	Figure         string  // Share in words
}

// byQuality divides the checked weight, from the best quality to the unmatched weight.
func byQuality(w bridge.Weights) (segments []segment) {
	of := func(weight int64) float64 { return percent(weight, w.Checked()) }
	shares, start := []float64{of(w.Precise), of(w.Adjusted), of(w.Guessed), of(w.Unmatched)}, 0.0
	figures := partsOfWhole(shares...)
	for i, q := range []match.Quality{match.Precise, match.Adjusted, match.Guessed, match.Unmatched} {
		segments = append(segments, segment{q.String(), qualityMeanings[q], start, shares[i], figures[i]})
		start += shares[i]
	}
	return segments
}

var causeMeanings = map[bridge.Cause]struct{ brief, full string }{
	bridge.CallerGone: {"the caller is gone", "today's code has no function that is clearly the caller"},
	bridge.CalleeGone: {"the callee is gone", "today's code has no function that is clearly the callee"},
	bridge.CallGone:   {"the call is gone", "both functions exist, but no call between them was found that is clearly this one"},
}

func plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// shortCommit is how many digits of a commit are shown.
const shortCommit = 12

// sourceMeanings holds what goes before the name of a source, and what is said if it has none.
var sourceMeanings = map[bridge.SourceKind]struct{ named, unnamed string }{
	bridge.FromDir:      {"folder", "the folder given with -old"},
	bridge.FromGit:      {"git commit", "git history"},
	bridge.FromModule:   {"module", "an earlier version of its module"},
	bridge.FromBinary:   {"executable", "the profiled executable"},
	bridge.FromSnapshot: {unnamed: "the profile's snapshot"},
	bridge.FromToday:    {unnamed: "today's code"},
	bridge.FromProfile:  {unnamed: "the profile alone"},
}

func sourceWords(kind bridge.SourceKind, name string, st style) string {
	if kind == bridge.FromGit {
		name = name[:min(len(name), shortCommit)]
	}
	meaning := sourceMeanings[kind]
	if name == "" || meaning.named == "" {
		return meaning.unnamed
	}
	return meaning.named + " " + st.quote(name)
}

func first[T any](list []T, n int) []T { return list[:min(n, len(list))] }

var leftMeanings = map[bridge.LeftReason]string{
	bridge.LeftReason(bridge.WithheldNoInline): "the callee is barred with -noinline",
	bridge.LeftReason(bridge.WithheldFrame):    "the stack frame would grow too much",
	bridge.LeftReason(bridge.WithheldSize):     "it is not worth its size",
	bridge.LeftReason(bridge.WithheldCheap):    "the caller is to stay small enough to be inlined itself",
	bridge.LeftReason(bridge.WithheldNoSplit):  "the caller has no stack check, and the link could fail",
	bridge.LeftReason(bridge.WithheldGuard):    "a test for this callee would seldom hold, or would gain nothing",
	bridge.LeftReason(bridge.WithheldTuned):    "tuning found the caller faster without",

	bridge.LeftDirective:   "the callee has //go:noinline or a like directive",
	bridge.LeftDefer:       "the callee has a defer statement",
	bridge.LeftGo:          "the callee has a go statement",
	bridge.LeftRecover:     "the callee calls recover",
	bridge.LeftCallerPC:    "the callee asks who has called it",
	bridge.LeftLargeCallee: "the callee is too large for the compiler to inline",
	bridge.LeftLargeCaller: "the caller is too large for the compiler to inline into",
	bridge.LeftClosure:     "the callee is a closure, which the compiler cannot test for",
	bridge.LeftIndirect:    "the call is indirect, and the compiler tests for another callee or cannot see this one",
	bridge.LeftRecursive:   "the function calls itself",
	bridge.LeftRare:        "it runs too seldom",
}

// reasonWords says why a call is left. A later release may have stored a reason that this one does not know.
func reasonWords(r bridge.LeftReason) string {
	return cmp.Or(leftMeanings[r], "for a reason of a later release")
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// ShellWord returns a text as one word of a shell's command.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
