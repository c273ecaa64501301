package bridge

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/internal/stage/plan"
)

// A Choice says what a profile inlines into one function, whatever the other
// options say. Only a measurement can tell which is best. Later releases may add choices.
type Choice = settings.Choice

// The choices.
const (
	InlineUsual   = settings.Usual   // what the other options give
	InlineFull    = settings.Full    // every hot call, whatever it costs
	InlineLimited = settings.Limited // the hot calls that pay, as with Options.Withhold
	InlineFlat    = settings.Flat    // the function's own hot calls, and none inside their bodies
	InlineNone    = settings.None    // no hot call
)

// A Tuned is a function that has a [Choice].
type Tuned struct {
	Function string `json:"function"` // today's link name
	Choice   Choice `json:"choice"`

	// Changed says that the function has changed much since the choice was made, and Gone that
	// today's code lacks it. One that is gone has also changed.
	Changed bool `json:"changed,omitempty"`
	Gone    bool `json:"gone,omitempty"`
}

// Alternatives are the Choices that make a difference to one Function, starting with the one that it has. Promise
// estimates how much the choice matters, from 0 to 1. Inlines lists the functions that some choice inlines into it.
type Alternatives = plan.Alternatives

// ListAlternatives returns the hot functions whose choice is worth measuring, the
// most promising first. It takes the arguments of [Merge].
func ListAlternatives(ctx context.Context, inputs []Input, opts Options) ([]Alternatives, error) {
	req, err := newRequest(ctx, inputs, opts)
	if err != nil || len(req.given) == 0 {
		return nil, err
	}
	carried, err := req.carry(ctx)
	if err != nil {
		return nil, err
	}
	defer carried.Close()
	return plan.ListAlternatives(ctx, draft.New(carried), req.Settings), ctx.Err()
}

// tunedFunctions returns [Report.Tuned].
func tunedFunctions(choices map[string]Choice, followed map[string]settings.Tuned) []Tuned {
	var list []Tuned
	for _, name := range slices.Sorted(maps.Keys(choices)) {
		for _, today := range followed[name].Today {
			list = append(list, Tuned{Function: today, Choice: choices[name], Changed: followed[name].Changed, Gone: followed[name].Gone})
		}
	}
	slices.SortStableFunc(list, func(a, b Tuned) int { return cmp.Compare(a.Function, b.Function) })
	return slices.CompactFunc(list, func(a, b Tuned) bool { return a.Function == b.Function })
}
