package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/check"
	"github.com/pgorefresh/pgorefresh/match"
)

// The phrases in this file are shared by every form of report. They are not
// escaped; each form does that in its own way.

// A quoter marks up the part of a phrase that is not ours, such as a path.
type quoter func(string) string

func unquoted(s string) string { return s }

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
	match.SameLines:  "it has many of the same lines",
	match.NearName:   "the name is near",
}

// A qualityShare is the part of a weight that has one quality.
type qualityShare struct {
	Quality match.Quality
	Share   float64 // of the checked weight
	Figure  string  // the same in words
}

// byQuality divides the checked weight, the best quality first.
func byQuality(w bridge.Weights) []qualityShare {
	qualities := []match.Quality{match.Precise, match.Adjusted, match.Guessed, match.Unmatched}
	var shares []float64
	for _, weight := range []int64{w.Precise, w.Adjusted, w.Guessed, w.Unmatched} {
		shares = append(shares, percent(weight, w.Checked()))
	}
	var parts []qualityShare
	for i, figure := range partsOfWhole(shares...) {
		parts = append(parts, qualityShare{qualities[i], shares[i], figure})
	}
	return parts
}

var causeMeanings = map[bridge.Cause]string{
	bridge.CallerGone: "today's code has no function that is clearly the caller",
	bridge.CalleeGone: "today's code has no function that is clearly the callee",
	bridge.CallGone:   "both functions exist, but no call between them was found that is clearly this one",
}

func causeWords(c bridge.Cause) string { return strings.ReplaceAll(string(c), "-", " ") }

func plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// shortCommit is how many digits of a commit are shown.
const shortCommit = 12

func sourceWords(kind bridge.SourceKind, name string, quote quoter) string {
	words, unnamed := string(kind), string(kind)
	switch kind {
	case bridge.FromDir:
		words, unnamed = "folder", "the folder given with -old"
	case bridge.FromGit:
		words, unnamed, name = "git commit", "git history", name[:min(len(name), shortCommit)]
	case bridge.FromModule:
		words, unnamed = "module", "an earlier version of its module"
	case bridge.FromBinary:
		words, unnamed = "executable", "the profiled executable"
	case bridge.FromSnapshot:
		return "the profile's snapshot"
	case bridge.FromToday:
		return "today's code"
	case bridge.FromProfile:
		return "the profile alone"
	}
	if name == "" {
		return unnamed
	}
	return words + " " + quote(name)
}

// sources says where the profiled code was found, naming at most limit places.
func (r Result) sources(limit int, quote quoter) string {
	var list []string
	for _, s := range first(r.Sources, limit) {
		list = append(list, fmt.Sprintf("%s (%s)", sourceWords(s.Kind, s.Name, quote), plural(s.Functions, "function")))
	}
	if more := len(r.Sources) - len(list); more > 0 {
		list = append(list, fmt.Sprintf("%d more", more))
	}
	return strings.Join(list, ", ")
}

func first[T any](list []T, n int) []T { return list[:min(n, len(list))] }

// unchecked describes the weight that the percentages leave out.
func (r Result) unchecked() string {
	if r.Hot.Unchecked == 0 {
		return ""
	}
	return pct(percent(r.Hot.Unchecked, r.Hot.Unchecked+r.Hot.Checked())) + " of all hot weight is in code that cannot be seen, and is passed through"
}

// inferred describes the weight that was added without being measured.
func (r Result) inferred() string {
	var list []string
	if r.Inferred.Flow > 0 {
		list = append(list, fmt.Sprintf("weight %d by -guess", r.Inferred.Flow))
	}
	if r.Inferred.Nested > 0 {
		list = append(list, fmt.Sprintf("weight %d by -nested", r.Inferred.Nested))
	}
	if list == nil {
		return ""
	}
	return strings.Join(list, " and ") + ", not measured and not counted above"
}

var withheldMeanings = map[bridge.WithheldReason]string{
	bridge.WithheldNoInline: "the callee is barred",
	bridge.WithheldFrame:    "the stack frame would grow too much",
	bridge.WithheldSize:     "it is not worth its size",
	bridge.WithheldCheap:    "the caller is to stay small enough to be inlined itself",
	bridge.WithheldNoSplit:  "the caller has no stack check",
	bridge.WithheldGuard:    "testing for this callee would not pay",
	bridge.WithheldTuned:    "tuning found the caller faster without",
}

// withheld sums up the hot calls that the compiler is kept from inlining.
func (r Result) withheld(quote quoter) string {
	if len(r.Withheld) == 0 {
		return ""
	}
	heaviest := r.Withheld[0]
	return fmt.Sprintf("%s kept from being inlined, such as %s -> %s (%s)", plural(len(r.Withheld), "hot call"),
		quote(short(heaviest.Caller)), quote(short(heaviest.Callee)), withheldMeanings[heaviest.Reason])
}

// staleKeys says how many of the nested keys a refresh renews.
func (r Result) staleKeys() string {
	if r.StaleNested == 0 {
		return ""
	}
	return pct(r.StaleNested) + " of the nested keys have moved"
}

// age says when a checked profile was recorded and how often it was refreshed.
func (r Result) age() string {
	recorded := "recorded at an unknown time"
	if !r.Recorded.IsZero() {
		recorded = "recorded " + r.Recorded.Format(time.DateOnly)
		if days := int(r.Check.Now.Sub(r.Recorded).Hours() / 24); days > 0 {
			recorded += " (" + plural(days, "day") + " ago)"
		}
	}
	if r.Refreshes == 0 {
		return recorded + ", never refreshed"
	}
	return recorded + ", refreshed " + plural(r.Refreshes, "time")
}

// fitChanges reports whether the fits before and after a refresh are two figures to show.
// They are not if a file changes in its snapshot or its settings alone.
func (r Result) fitChanges() bool { return r.Changed && pct(r.Before) != pct(r.After) }

// tenses words Before and After, which are in the past only if the file was written.
func (r Result) tenses() (before, after string) {
	if r.Written || !r.Changed {
		return "fitted before", "fits now"
	}
	return "fits now", "would fit after a refresh"
}

// outcome says what happened to the file, or the verdict of a check.
func (r Result) outcome(quote quoter) string {
	inputs := quote(strings.Join(r.Inputs, ", "))
	switch c := r.Check; {
	case c != nil && c.OK && c.Against == nil && c.MaxAgeDays == 0:
		return inputs + " is within both limits"
	case c != nil && c.OK:
		return inputs + " is within all the limits"
	case c != nil && (c.Over.Stale || c.Over.StaleKeys):
		return inputs + " is too stale: run pgorefresh and commit the result"
	case c != nil && c.Over.Missing:
		return inputs + " lacks too many of today's hot calls: add a recording with pgorefresh record"
	case c != nil && c.Over.Age:
		return inputs + " is too old: add a recording with pgorefresh record"
	case c != nil:
		return inputs + " has lost too much"
	case r.Written:
		return "wrote " + quote(r.Output) + ": " + r.why()
	case r.empty():
		return inputs + " is left alone"
	case !r.Changed && len(r.Inputs) > 1 && r.Output != "":
		return quote(r.Output) + " is up to date"
	case !r.Changed:
		return inputs + " is up to date"
	case r.Output != "":
		return quote(r.Output) + " is left alone (-n)"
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
	bridge.WhyNested:     "nested keys have moved",
	bridge.WhyPlan:       "other calls are now inferred or withheld",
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

// advice says what the user should do next about a merge conflict or about too much lost weight. It is empty if there is neither.
func (r Result) advice() string {
	switch {
	case r.Conflict && r.Output != "" && (r.Written || !r.Changed):
		return "mark the merge conflict as resolved: git add " + ShellWord(r.Output)
	case r.JoinsSides:
		return "the profile is in a merge conflict, and these figures are of both sides together; run pgorefresh to join them"
	}
	limit := check.DefaultLimits.Lost
	if r.Check != nil {
		limit = r.Check.MaxLost
	}
	if r.Lost() <= limit {
		return ""
	}
	if len(r.Likely) > 0 {
		return pct(r.Lost()) + " of the hot weight is lost: accept the likely renames that are right, or else record a new profile"
	}
	if r.Incomplete {
		return pct(r.Lost()) + " of the hot weight is lost, but the profiled source was not at hand: " +
			"refresh with the whole git history or with -old, or else record a new profile"
	}
	return "record a new profile: no refresh can bring back " + pct(r.Lost()) + " of the hot weight"
}

// losses returns the losses that the user can do something about, and then those of the
// toolchain. A loss of the toolchain stays among the first if it is so large that it explains the total.
func (r Result) losses() []bridge.Loss {
	const large = 5 // percent
	var own, toolchain []bridge.Loss
	for _, l := range r.Losses {
		if l.Toolchain && r.share(l.Weight) < large {
			toolchain = append(toolchain, l)
		} else {
			own = append(own, l)
		}
	}
	return append(own, toolchain...)
}

// renameFlag returns the flag that accepts a likely rename, quoted for a shell.
func renameFlag(l bridge.Likely) string {
	return "-rename " + ShellWord(l.Old+"="+l.New)
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// ShellWord returns a text as one word of a shell's command.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

const noSamples = "the profile has no samples with a call in them, so there is nothing to carry"

// sentence capitalizes a phrase that starts with a word of ours.
func sentence(phrase string) string { return strings.ToUpper(phrase[:1]) + phrase[1:] }

// status is the outcome as a sentence of a document.
func (r Result) status(quote quoter) string {
	label := "Result: "
	if r.Check != nil && r.Check.OK {
		label = "Check passed: "
	} else if r.Check != nil {
		label = "Check failed: "
	}
	return label + r.outcome(quote)
}

// A note is a remark below the figures of a document.
type note struct{ Label, Text string }

func (r Result) notes(quote quoter) []note {
	notes := []note{{"Old code", r.sources(briefSources, quote)}, {"Unchecked", r.unchecked()}, {"Inferred", r.inferred()},
		{"Withheld", r.withheld(quote)}, {"Nested keys", r.staleKeys()},
		{"Tuned", r.tuned(len(r.Tuned), func(name string) string { return quote(short(name)) })}, {"Tune again", r.retune(quote)},
		{"Recorded", recordedWords(r.Record)}, {"Size", fileSizeWords(r.Size)}}
	if r.Tune != nil {
		notes = append(notes, tuneNotes(r.Tune, quote)...)
	}
	for _, words := range r.settingWords(quote) {
		notes = append(notes, note{"Setting", words})
	}
	for _, l := range r.Likely {
		notes = append(notes, note{"Likely rename", "if it is right, a refresh of this package with " + quote(renameFlag(l)) + " brings back up to " + pct(r.share(l.Weight))})
	}
	for _, w := range r.Warnings {
		notes = append(notes, note{"Warning", quote(w.Error())})
	}
	return slices.DeleteFunc(notes, func(n note) bool { return n.Text == "" })
}
