// Package diff says what a profile holds, and how two differ. It needs no source: a
// refreshed profile knows what each call was recorded as, and that shows where it has gone.
package diff

import (
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
)

// Content is what a reviewer needs to know of a profile. The zero value stands for no file.
type Content struct {
	Settings   map[settings.Key]string // see [settings.Settings.Values]
	Recordings []recording.Recording
	Calls      []recording.Call

	Effect recording.Effect // zero unless a refresh has written it
	digest string           // of its edges
}

// Decode returns the content of a profile's file.
func Decode(data []byte) (Content, error) {
	p, err := pgofile.Decode(data)
	if err != nil {
		return Content{}, err
	}
	files, err := input.Check([]input.File{{Profile: p}})
	if err != nil || len(files) == 0 {
		return Content{}, err
	}
	c := Content{Calls: recording.Calls(files[0].Profile), digest: recording.Digest(edges.Usable(files[0].Profile))}
	if state := files[0].State; state != nil {
		c.Effect = state.Totals.Effect
	}
	if memory := files[0].Memory; memory != nil {
		c.Settings = memory.Settings.Values()
	}
	c.Recordings = recording.Of(files[0].Parts())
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
