package store

import (
	"fmt"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
)

// refuseLosses compares the profiles that a file holds with the one that is to replace them. It fails unless the
// report gives a reason for each recording and setting that is gone. It goes by the profiles themselves,
// so it also stops a fault in the refresh. If replace is set, the user has asked to start anew.
func (r Result) refuseLosses(old []Source, replace bool) error {
	for _, w := range r.Warnings {
		if w.Kind == bridge.NewerFormat && (!replace || r.Given[w.Inputs()[0]].Role != bridge.Replaced) {
			return fmt.Errorf("%w, since writing it would lose the rest", w)
		}
	}
	kept, values := holdings(r.Refreshed)
	for _, s := range old {
		parts, oldValues := holdings(s.Profile)
		for _, part := range parts {
			isKept := slices.ContainsFunc(kept, func(k recording.Part) bool { return k.ID == part.ID })
			isListed := slices.ContainsFunc(r.Dropped, func(d bridge.Recording) bool { return d.ID == part.RecordingID() })
			if !isKept && !isListed {
				return unexplained(s, "recording "+part.RecordingID())
			}
		}
		if oldValues == nil {
			continue
		}
		for _, change := range settings.Differences(oldValues, values) {
			if !slices.ContainsFunc(r.Settings, func(c bridge.ChangedSetting) bool { return c.Difference == change }) {
				return unexplained(s, "the setting "+string(change.Name))
			}
		}
	}
	return nil
}

// holdings returns the parts of a profile's recordings, and its settings or nil.
func holdings(p *profile.Profile) (parts []recording.Part, values map[settings.Key]string) {
	files, _ := input.Check([]input.File{{Profile: p}}) // The refresh has checked it already.
	for _, f := range files {
		parts = f.Parts()
		if f.Memory != nil {
			values = f.Memory.Settings.Values()
		}
	}
	return parts, values
}

func unexplained(s Source, lost string) error {
	return fmt.Errorf("%s: not written, since it would lose %s for no reason; please report this as a bug", s.Name, lost)
}
