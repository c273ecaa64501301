// Package report shows the results of a refresh to people: on a terminal, in
// Markdown and as a page of HTML. A [Result] is built into a document of sections, which each form
// renders. It decides nothing, and treats names, paths and source as text, whatever
// characters they hold.
package report

import (
	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/check"
	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
	"github.com/pgorefresh/pgorefresh/internal/measure/tune"
	"github.com/pgorefresh/pgorefresh/internal/record"
	"github.com/pgorefresh/pgorefresh/internal/store"
	"github.com/pgorefresh/pgorefresh/internal/verify"
)

// A Result is what the command did for one package. It is also the JSON form.
type Result struct {
	store.Result

	Check  *check.Verdict `json:"check,omitempty"`
	Verify *verify.Result `json:"verify,omitempty"`

	// Builds is Bench.Builds, which JSON has at this level.
	Builds []timing.BuildResult `json:"builds,omitempty"`
	Bench  *timing.Comparison   `json:"bench,omitempty"`

	Tune *tune.Tuning `json:"tune,omitempty"`

	Benchmarks []record.Benchmark `json:"benchmarks,omitempty"` // those that were recorded
}

// failed reports whether the profile has failed a check.
func (r Result) failed() bool { return r.Check != nil && !r.Check.OK }

// empty reports whether the profile has no call edges.
func (r Result) empty() bool { return r.Hot == bridge.Weights{} }

// share returns a weight as a percentage of the hot weight that was checked.
func (r Result) share(weight int64) float64 { return percent(weight, r.Hot.Checked()) }

func percent(part, whole int64) float64 { return 100 * float64(part) / float64(max(1, whole)) }
