package bridge

import (
	"cmp"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/decide"
	"github.com/pgorefresh/pgorefresh/match"
)

// ReportVersion is the value of [Report.Version]. Fields may be added without
// changing it.
const ReportVersion = 1

// A Report says what a refresh did. Weights are in the unit that the compiler
// reads, which is usually samples. Names come from the profile or the source,
// and may hold any character.
type Report struct {
	Version int    `json:"version"`
	Package string `json:"package"` // import path of the main package

	// Changed says that the returned profile is worth writing over the one that
	// was given: an edge, a setting or the snapshot differs.
	Changed bool `json:"changed"`
	Why     Why  `json:"why,omitempty"` // empty unless Changed is set

	Recorded  time.Time `json:"recorded,omitzero"` // when the newest samples were taken
	Refreshes int       `json:"refreshes"`         // how often the given profile had been rewritten

	// Recordings are those of the returned profile, and Dropped those that it no longer holds. Both are newest first.
	Recordings []Recording `json:"recordings,omitempty"`
	Dropped    []Recording `json:"dropped,omitempty"`

	// Record judges the samples of the new inputs, if Options.Blend is set.
	Record *Sufficiency `json:"record,omitempty"`

	// Target is the build that the returned profile is for. Settings lists those that differ from an input's.
	Target   Target           `json:"target,omitzero"`
	Settings []ChangedSetting `json:"settings,omitempty"`

	// Optimized counts what the compiler is predicted to inline and devirtualize with the given profile and with the returned one.
	Optimized Optimized `json:"optimized"`

	// Stale is the percentage of the hot weight that the refresh brings back, and Lost that which has
	// no place in today's code. Both count only the calls whose code a profile can change.
	Stale float64 `json:"stale"`
	Lost  float64 `json:"lost"`

	// Before and After are the percentages of the hot weight that land on their
	// calls in today's code, in the given and in the returned profile. Weight
	// that cannot be checked is left out.
	Before float64 `json:"before"`
	After  float64 `json:"after"`

	Hot      Weights  `json:"hot"` // of the returned profile's measured hot edges
	Inferred Inferred `json:"inferred"`

	// StaleNested is the percentage of the returned profile's nested keys that the
	// given one lacks because code has changed. It is 0 if the given one is kept.
	StaleNested float64 `json:"staleNested,omitempty"`

	// Incomplete says that the returned profile was matched without some of the
	// profiled source. A refresh that has it may lose less.
	Incomplete bool `json:"incomplete,omitempty"`

	// The lists are heaviest first. If the profile was already refreshed for this
	// very code, only Modules, Losses, Likely and Withheld are filled in, unless Options.Detail is
	// set or the old code is looked at again. Those four always describe the
	// returned profile.

	Sources   []Source   `json:"sources,omitempty"`
	Modules   []Module   `json:"modules,omitempty"`
	Renames   []Rename   `json:"renames,omitempty"`
	Losses    []Loss     `json:"losses,omitempty"`
	Likely    []Likely   `json:"likely,omitempty"`
	Withheld  []Withheld `json:"withheld,omitempty"`
	Functions []Function `json:"functions,omitempty"` // only with Options.Detail

	// InferredCalls make up Inferred. They are listed by caller, and only with Options.Detail.
	InferredCalls []InferredCall `json:"inferredCalls,omitempty"`

	// Plan has the decision for each hot call, by the function that is compiled. It is listed only with Options.Detail.
	Plan []PlannedCall `json:"plan,omitempty"`

	// Tuned lists the functions that have a choice, by name.
	Tuned []Tuned `json:"tuned,omitempty"`

	// Undecoded counts the machine instructions that could not be decoded.
	Undecoded int `json:"undecoded,omitempty"`

	Warnings []*Error `json:"warnings,omitempty"` // strings in JSON
}

// Optimized holds the numbers of inlinings and devirtualizations. A call that gets both counts twice.
type Optimized = recording.Optimized

// ByOrigin divides such a number by the function that is compiled.
type ByOrigin = recording.ByOrigin

// A Why is the main reason for which a profile has changed. Later releases may add reasons.
type Why = decide.Reason

// The reasons.
const (
	WhyFirst      = decide.FirstRefresh  // it had never been refreshed
	WhyRecordings = decide.NewRecordings // recordings were added, dropped or reweighed
	WhySettings   = decide.NewSettings   // a setting or a choice has changed
	WhyMatcher    = decide.NewMatcher    // an earlier release had matched it
	WhyEvidence   = decide.MoreEvidence  // more is known of the profiled code than its snapshot held
	WhyCalls      = decide.CallsMoved    // calls have moved in the code
	WhyNested     = decide.KeysMoved     // only nested keys have
	WhyPlan       = decide.NewPlan       // other calls are inferred or withheld
)

// An InferredCall is an edge that was added without being measured.
type InferredCall struct {
	Site
	Nested bool  `json:"nested,omitempty"` // by Options.Nested, and not by Guess
	Weight int64 `json:"weight"`
}

// Weights divides a weight by quality.
type Weights struct {
	Precise   int64 `json:"precise"`
	Adjusted  int64 `json:"adjusted"`
	Guessed   int64 `json:"guessed"`
	Unmatched int64 `json:"unmatched"`
	Unchecked int64 `json:"unchecked"`
}

// Fitting returns the weight that lands on a call.
func (w Weights) Fitting() int64 { return w.Precise + w.Adjusted + w.Guessed }

// Checked returns the weight that could be checked.
func (w Weights) Checked() int64 { return w.Fitting() + w.Unmatched }

// Inferred is the weight of the edges that were added without being measured.
type Inferred struct {
	Flow   int64 `json:"flow"`   // by Options.Guess
	Nested int64 `json:"nested"` // by Options.Nested
}

// A SourceKind is a kind of evidence of what the profiled code was.
type SourceKind string

// The kinds of evidence.
const (
	FromDir      SourceKind = "dir"      // the folder in Options.Old
	FromGit      SourceKind = "git"      // a commit
	FromModule   SourceKind = "module"   // a version of a dependency
	FromSnapshot SourceKind = "snapshot" // the hashes inside the profile
	FromBinary   SourceKind = "binary"   // Options.OldBinary
	FromToday    SourceKind = "today"    // today's code, which fits the samples
	FromProfile  SourceKind = "profile"  // nothing but the samples
)

// A Source is a place where profiled code was found.
type Source struct {
	Kind      SourceKind `json:"kind"`
	Name      string     `json:"name,omitempty"` // the folder, commit, module@version or file
	Functions int        `json:"functions"`
}

// A Module is the hot weight of the calls made in one module.
type Module struct {
	Path   string  `json:"path"`   // "std" for the standard library
	Before float64 `json:"before"` // as in Report
	After  float64 `json:"after"`
	Hot    Weights `json:"hot"`
}

// A Rename is a sampled function that has another name today.
type Rename struct {
	Old     string        `json:"old"`
	New     string        `json:"new"`
	Reason  match.Reason  `json:"reason"`
	Quality match.Quality `json:"quality"`
	Weight  int64         `json:"weight"` // of the edges that it makes or takes
}

// A Loss is the hot weight of the calls from one function to another that were parked.
// Both have the names that they were recorded under.
type Loss struct {
	Caller string `json:"caller"`
	Callee string `json:"callee"`
	Cause  Cause  `json:"cause"`
	Weight int64  `json:"weight"`

	// Toolchain says that the call lay within the standard library, or that the compiler inserted it.
	Toolchain bool `json:"toolchain,omitempty"`

	// Harmless says that no profile could have optimized the call.
	Harmless bool `json:"harmless,omitempty"`
}

// A Likely is a rename from Old to New that the matcher could not be sure of. If it is right, giving it in
// [Options.Renames] brings back up to its Weight, which is that of the lost hot calls from and to the old function.
type Likely = recording.Likely

// A Cause says why a call was parked.
type Cause string

// The causes.
const (
	CallerGone Cause = "caller-gone"
	CalleeGone Cause = "callee-gone"
	CallGone   Cause = "call-gone" // both exist, but no call between them was found or was good enough
)

// A Withheld is a hot call that the compiler is kept from inlining. It counts as
// fitting, and stays in the recording.
type Withheld struct {
	Site
	Reason WithheldReason `json:"reason"`
	Weight int64          `json:"weight"`
}

// A WithheldReason says why a call is withheld. Later releases may add reasons.
type WithheldReason = recording.Reason

// The reasons.
const (
	WithheldNoInline = recording.Barred      // the callee is barred
	WithheldFrame    = recording.LargeFrame  // the caller's stack frame would grow too much
	WithheldSize     = recording.LargeCode   // the copy would cost more than it gains
	WithheldCheap    = recording.CheapCaller // the caller would no longer be cheap enough to be inlined everywhere
	WithheldNoSplit  = recording.NoSplit     // the caller has no stack check, and the link could fail
	WithheldGuard    = recording.Guard       // a test for the callee of an indirect call would not pay
	WithheldTuned    = recording.Chosen      // the caller has the choice [InlineNone]
)

// A Function is one sampled function, with all its instantiations.
type Function struct {
	Name    string        `json:"name"` // as recorded, without type arguments
	Module  string        `json:"module"`
	Source  SourceKind    `json:"source,omitempty"`
	Quality match.Quality `json:"quality"`
	Reason  match.Reason  `json:"reason,omitempty"`

	Match    *Candidate `json:"match,omitempty"`
	RunnerUp *Candidate `json:"runnerUp,omitempty"`
	TiedWith *Candidate `json:"tiedWith,omitempty"` // about as good as the runner-up, so that neither was chosen

	// MovedInto names the function of today's that has the body of one without a match.
	MovedInto string `json:"movedInto,omitempty"`

	// Rule is the rule that accepted the match, or that refused the runner-up in its place.
	Rule match.Rule `json:"rule,omitempty"`

	Samples int64   `json:"samples"` // in which it is on the stack
	Weight  Weights `json:"weight"`  // of the edges that it makes, hot or not
	Calls   []Call  `json:"calls,omitempty"`

	Old *Code `json:"old,omitempty"` // nil if only the samples are known
	New *Code `json:"new,omitempty"`
}

// TodayName returns the name that the function has in the refreshed profile.
func (f Function) TodayName() string {
	if f.Match != nil {
		return f.Match.Name
	}
	return cmp.Or(f.MovedInto, f.Name)
}

// A Candidate is one of today's functions, with the evidence that it is the
// sampled one. The figures are those of [match.Candidate].
type Candidate struct {
	Name  string  `json:"name"`
	Score float64 `json:"score"`
	Body  float64 `json:"body"`
	Near  float64 `json:"near"`
	Graph float64 `json:"graph"`
}

// A Call is a sampled call and where it went. One that went to several places
// is listed once for each.
type Call struct {
	Offset  int           `json:"offset"`
	Callee  string        `json:"callee"`
	Samples int64         `json:"samples"` // in which it is on the stack
	Weight  int64         `json:"weight"`  // the part of those that the compiler reads
	Quality match.Quality `json:"quality"`

	// Path lists today's calls that take its place: usually one, more if it now
	// goes through a helper, and none if it was parked or inlined by hand.
	Path    []Site `json:"path,omitempty"`
	Inlined bool   `json:"inlined,omitempty"` // by hand

	// Lost is zero unless the call is parked. It then names the step that has no place, by the
	// caller and the callee that a [Loss] has for it. That step is the call itself, or a call
	// of a new function that the call now goes through. It is not part of the JSON form.
	Lost Site `json:"-"`
}

// A Site is a call in today's code.
type Site struct {
	Caller string `json:"caller"`
	Offset int    `json:"offset"`
	Callee string `json:"callee"`
}

// Code is one version of a function.
type Code struct {
	File   string  `json:"file"`
	Start  int     `json:"start"`
	Lines  []Line  `json:"lines,omitempty"`  // those with samples
	Blocks []Block `json:"blocks,omitempty"` // the entry first

	// Text holds the source from the start line on, where that is at hand.
	// Machine holds the disassembly, where an executable was given. Neither is
	// part of the JSON form.
	Text    []string       `json:"-"`
	Machine []MachineBlock `json:"-"`
}

// A Line is a sampled line.
type Line struct {
	Offset  int   `json:"offset"`
	Samples int64 `json:"samples"`
}

// A Block is a basic block with the samples that fall in it.
type Block struct {
	Label   string   `json:"label"`
	Succs   []string `json:"succs,omitempty"`
	Offsets []int    `json:"offsets,omitempty"` // of its lines
	Samples int64    `json:"samples"`
	Match   string   `json:"match,omitempty"` // the label of its counterpart in the other version
}

// A MachineBlock is a basic block of an executable.
type MachineBlock struct {
	Label        string
	Succs        []string
	Instructions []Instruction
}

// An Instruction is a machine instruction. Only those of the profiled
// executable have samples.
type Instruction struct {
	Address uint64
	Text    string
	Offset  int // of its source line
	Samples int64
}
