package compat

import (
	"context"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
)

// These are the Go names that the README, the manual and the example have shown. They must go on compiling.
var (
	_ func(context.Context, *profile.Profile, bridge.Options) (*profile.Profile, *bridge.Report, error) = bridge.Refresh

	_ = bridge.Options{Dir: "", Old: "", Guess: new(true), Nested: new(true), Withhold: new(true)}
	_ = bridge.Report{
		Before:  0.5,
		After:   0.5,
		Renames: []bridge.Rename{{Old: "", New: ""}},
		Losses:  []bridge.Loss{{Caller: "", Callee: ""}},
	}
)
