package bridge

import (
	"slices"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
)

// A Blend makes each recording count by a share that depends only on its age, and not on
// its length or its sampling rate. Age is measured against the newest recording. One that
// has faded away, or for which the file has no room, is dropped.
type Blend struct {
	// HalfLife is the age at which a recording counts half as much. The profile remembers it.
	// If it has never been set it is 90 days, and no recording fades away while the
	// newer ones have too few samples to take its place.
	HalfLife time.Duration

	// Drop holds the IDs of recordings to leave out.
	Drop []string
}

// A Recording is one of those that a profile holds.
type Recording struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time,omitzero"`
	Seconds float64   `json:"seconds,omitempty"` // summed over the instances that were recorded together
	Samples int64     `json:"samples"`
	Share   float64   `json:"share,omitempty"` // the percentage of the profile's samples that it stands for

	Dropped DropReason `json:"dropped,omitempty"` // only in Report.Dropped
}

// A DropReason says why a profile no longer holds a recording. Later releases may add reasons.
type DropReason = input.DropReason

// The reasons.
const (
	DroppedAsked    = input.Asked    // by Blend.Drop
	DroppedFaded    = input.Faded    // it is more than four half-lives older than the newest
	DroppedCrowded  = input.Crowded  // the file would grow too large
	DroppedReplaced = input.Replaced // only Options.Replaces has it
)

// listRecordings returns the recordings that some parts make up, newest first.
func listRecordings(parts []recording.Part) []Recording {
	var list []Recording
	for _, b := range recording.Batches(parts) {
		list = append(list, Recording{ID: b.ID, Time: b.Time, Seconds: b.Seconds, Samples: b.Samples, Share: b.Share})
	}
	return list
}

// listDropped returns [Report.Dropped].
func listDropped(dropped []input.Dropped) []Recording {
	var parts []recording.Part
	reasons := map[string]DropReason{}
	for _, d := range dropped {
		parts = append(parts, d.Part)
		reasons[d.Name()] = d.Reason
	}
	list := listRecordings(parts)
	for i, r := range list {
		list[i].Share, list[i].Dropped = 0, reasons[r.ID]
	}
	return list
}

// replacedParts returns the parts of the earlier files that are not among those kept.
func replacedParts(earlier input.Files, kept []recording.Part) []input.Dropped {
	had, _ := earlier.Select(nil) // If it has no recording, none is lost.
	var replaced []input.Dropped
	for _, part := range had.Parts() {
		if !slices.ContainsFunc(kept, func(k recording.Part) bool { return k.ID == part.ID }) {
			replaced = append(replaced, input.Dropped{Part: part, Reason: input.Replaced})
		}
	}
	return replaced
}

// refuseForeign keeps a recording of another program from joining a blend, where it would take a
// full share. The first of several inputs is the profile that is being added to, so a foreign
// recording in that one gets only a warning.
func (req *request) refuseForeign(carried carry.Set) error {
	for _, c := range carried.Recordings {
		inFirstInput := c.Inputs[0] == 0 && req.inputs > 1
		if req.opts.Blend != nil && c.Recording.Snapshot == nil && !inFirstInput && carried.Foreign(c) {
			return problem.About(req.foreignProblem("record this one"), c.Inputs)
		}
	}
	return nil
}

func (req *request) foreignProblem(wayOut string) *Error {
	return problem.Newf(problem.BadProfile, "this looks like a profile of another program: %s has next to none of its code outside the standard library; %s",
		req.Today.MainPath(), wayOut)
}
