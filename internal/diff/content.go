// Package diff says what a profile holds, and how two differ. It needs no source: a
// refreshed profile knows what each call was recorded as, and that shows where it has gone.
package diff

import (
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
)

// Content is what a reviewer needs to know of a profile. The zero value stands for no file.
type Content struct {
	Settings   map[string]string // see [recording.Settings.Flags]
	Recordings []recording.Batch
	Calls      []recording.Call
}

// Read returns the content of a CPU profile.
func Read(p *profile.Profile) (Content, error) {
	files, err := input.Check([]input.File{{Profile: p}})
	if err != nil || len(files) == 0 {
		return Content{}, err
	}
	c := Content{Calls: recording.Calls(files[0].Profile)}
	if state := files.State(); state != nil {
		c.Settings = state.Settings.Flags()
	}
	selection, _ := files.Select(nil) // That fails if there is no recording, and then none is listed.
	c.Recordings = recording.Batches(selection.Parts())
	return c, nil
}

// total returns the weight of all the calls, and at least 1.
func (c Content) total() float64 {
	total := 0.0
	for _, call := range c.Calls {
		total += float64(call.Weight)
	}
	return max(1, total)
}
