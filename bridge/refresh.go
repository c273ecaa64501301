package bridge

import (
	"context"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/stage/decide"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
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

	// These matter only in a [Blend]. SameBatch says that the profile adds up with the
	// one before it as one recording, as do those of several instances of a program.
	// Time is when it was recorded, in case it does not say.
	SameBatch bool
	Time      time.Time
}

// Merge refreshes each input from its own old code, and returns their sum, or
// their blend if Options.Blend is set. A recording that is given twice counts once.
// The settings that the first refreshed input remembers apply to all.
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
	if err := req.refuseForeign(carried); err != nil {
		return nil, nil, err
	}
	planned := plan.Run(ctx, draft.New(carried), req.Settings)
	outcome := decide.Judge(ctx, req.prior, req.given, planned, req.Config)
	out, err := req.encode(ctx, planned, outcome)
	if err != nil {
		return nil, nil, err
	}
	return out, req.report(ctx, planned, outcome, out), nil
}
