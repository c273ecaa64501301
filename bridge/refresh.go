package bridge

import (
	"context"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/stage/decide"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
	"github.com/pgorefresh/pgorefresh/internal/stage/plan"
)

// Refresh returns p as it applies to today's code. If nothing needs to change,
// it returns p itself, and Report.Changed is false. A profile without samples
// needs no change.
//
// The result holds the recording, so refreshing it again starts from the
// samples as they were taken, and mistakes do not add up.
//
// The samples of the result share slices and maps with one another and with p. To edit
// a stack or a label in place, first make a copy with [profile.Profile.Copy].
//
// An error is an [*Error], unless it is that of ctx.
func Refresh(ctx context.Context, p *profile.Profile, opts Options) (*profile.Profile, *Report, error) {
	return Merge(ctx, []Input{{Profile: p}}, opts)
}

// An Input is a profile with the file that it came from.
type Input struct {
	Profile *profile.Profile

	// File guides the search of git history. If it is empty, the main package's
	// default.pgo does.
	File string

	Role Role

	// SameRecording says that in a [Blend] the profile adds up with the one before it,
	// as do those of several instances of a program.
	SameRecording bool

	// Now, unless it is zero, is the time of a recording that has none, or one that cannot be true.
	Now time.Time
}

// A Role says what becomes of the recordings of an [Input].
type Role = input.Role

// The roles.
const (
	// Held recordings go into the result as they are.
	Held = input.Held

	// New recordings go into it without the profiler's labels and comments, and with their paths as -trimpath leaves them.
	New = input.New

	// Replaced recordings are dropped, but the settings of their profile still count.
	Replaced = input.Replaced

	// Ancestor is the version that the held inputs both come from. What one of them has dropped or set since then holds.
	Ancestor = input.Ancestor
)

// Merge refreshes each input from its own old code, and returns their sum, or
// their blend if Options.Blend is set or one of them is a blend. A recording that is given twice
// counts once. Their settings are merged key by key, and where they clash the earlier input's hold.
func Merge(ctx context.Context, inputs []Input, opts Options) (*profile.Profile, *Report, error) {
	req, err := newRequest(ctx, inputs, opts)
	if err != nil {
		return nil, nil, err
	}
	if out, report := req.shortcut(); out != nil {
		return out, report, nil
	}

	carried, err := req.carry(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer carried.Close()
	planned := plan.Make(ctx, draft.New(carried), req.Settings)
	outcome := decide.Judge(ctx, req.prior, req.given, planned, req.Config, opts.Exact)
	predicted := req.predict(ctx, planned.Draft, outcome)
	out, err := req.encode(ctx, planned.Draft, outcome, predicted.Effect)
	if err != nil {
		return nil, nil, err
	}
	return out, req.report(ctx, planned, outcome, predicted, out), nil
}
