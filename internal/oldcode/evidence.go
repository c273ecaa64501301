package oldcode

import (
	"context"

	"github.com/pgorefresh/pgorefresh/internal/format/snapshot"
	"github.com/pgorefresh/pgorefresh/internal/oldcode/sampled"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// An evidence is one way to learn what sampled functions looked like.
type evidence struct {
	// consult returns what the evidence shows about the open functions. It changes none of them.
	consult func(ctx context.Context, q *inquiry, open []*match.Sampled) (findings, error)

	applies func(q *inquiry) bool
}

// evidenceInOrder lists the evidence, best first.
var evidenceInOrder = []evidence{
	// Most refreshes have a snapshot that is known to be right, and few functions
	// have changed since. The unchanged ones are settled here, at next to no cost.
	{unchangedSinceSnapshot, func(q *inquiry) bool { return q.hasSource && q.useSnapshot && !q.sourceFirst }},

	// No history or module holds an old standard library, so today's text of it is checked against the samples.
	{toolchainText, func(q *inquiry) bool { return q.hasSource && !q.ModelOnly }},

	// Old code says the most, and can correct a snapshot that was made without it.
	{namedSource, func(q *inquiry) bool { return q.hasSource && q.Named() }},
	{searchedSource, func(q *inquiry) bool { return q.search && q.sourceFirst }},
	{profiledBinary, func(q *inquiry) bool { return q.Binary != nil && !q.hasSource && !q.snapshotComplete() }},

	// The snapshot has whatever the old source lacks.
	{unchangedSinceSnapshot, func(q *inquiry) bool { return q.hasSource && q.useSnapshot && q.sourceFirst }},

	// Of a function that has been edited since, the snapshot has only some lines or none, and the source has all.
	{sourceOfEdited, func(q *inquiry) bool { return q.search && !q.sourceFirst }},
	{snapshotExcerpts, func(q *inquiry) bool { return q.useSnapshot }},

	// Hashes of machine code can be compared only with each other. So the profiled
	// executable comes before today's executable, but after today's source.
	{profiledBinary, func(q *inquiry) bool { return q.Binary != nil && !q.hasSource && q.snapshotComplete() }},
	{todaysBinary, func(q *inquiry) bool { return !q.hasSource }},
	{todaysSource, func(q *inquiry) bool { return q.hasSource }},
	{profiledBinary, func(q *inquiry) bool { return q.Binary != nil && q.hasSource }},
}

// An inquiry holds what every kind of evidence needs to know of the recording and of
// today's code. Its fields are not set again after newInquiry.
type inquiry struct {
	Config
	Subject
	*locator
	Samples *sampled.Index
	ids     map[*match.Sampled]snapshot.ID
	memory  memory // empty unless useSnapshot is set

	hasSource   bool // today's code is known as source, and not only as an executable
	useSnapshot bool
	search      bool // git history and the module cache are searched
	sourceFirst bool // old source comes before the snapshot
}

func newInquiry(ctx context.Context, subject Subject, cfg Config) *inquiry {
	samples := sampled.New(subject.Profile)
	q := &inquiry{
		Samples:     samples,
		Config:      cfg,
		Subject:     subject,
		locator:     newLocator(cfg.Today, samples),
		ids:         snapshotIDs(samples),
		hasSource:   cfg.Today.Tree != nil,
		useSnapshot: subject.Snapshot != nil && cfg.Old != None,
	}
	if q.useSnapshot {
		q.memory = newMemory(subject.Snapshot, q.ids)
	}
	q.sourceFirst = !q.useSnapshot || cfg.Named() || cfg.SearchAgain || cfg.CanFind(ctx, subject.Snapshot.Missing)
	q.search = q.hasSource && cfg.Old == ""
	return q
}

// snapshotComplete reports whether a snapshot is used that was made with all the evidence.
func (q *inquiry) snapshotComplete() bool { return q.useSnapshot && q.Snapshot.Missing == 0 }

// findings are what one kind of evidence shows.
type findings struct {
	funcs    []finding
	removed  []*ssacfg.Func // see [Side.Removed]
	tree     *oldTree       // the old source that was consulted, if any
	warnings []*problem.Error
}

// A finding is what is known about one sampled function. At most one of old and
// settled is set.
type finding struct {
	sampled *match.Sampled
	old     *ssacfg.Func // see [match.Sampled.Old]
	settled *ssacfg.Func // see [match.Sampled.Settled]
	start   int          // its start line when it was profiled, in case the profile has none
	source  Source
}

// add notes that old is the profiled code of f.
func (found *findings) add(f *match.Sampled, old *ssacfg.Func, from Source) {
	found.funcs = append(found.funcs, finding{sampled: f, old: old, start: old.Start, source: from})
}

func (found *findings) warnf(kind problem.Kind, format string, args ...any) {
	found.warnings = append(found.warnings, problem.Newf(kind, format, args...))
}
