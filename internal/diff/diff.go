package diff

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
)

// A Diff says how a profile has changed.
type Diff struct {
	// Optimized is what the refresh reported, if one has made the new profile from the old. Otherwise it has the count of
	// each profile for the code that it was written for, and no gains. It is nil if one of the profiles does not tell.
	Optimized *recording.Optimized `json:"optimized,omitempty"`

	// Unplanned says that a plain recording has replaced a refreshed profile.
	Unplanned bool `json:"unplanned,omitempty"`

	Functions  []ChangedFunction     `json:"functions,omitempty"` // heaviest first
	Inferred   InferredCalls         `json:"inferred"`
	Recordings []ChangedRecording    `json:"recordings,omitempty"`
	Settings   []settings.Difference `json:"settings,omitempty"` // by name
}

// Empty reports whether the two profiles have the same hot calls, recordings and settings.
func (d Diff) Empty() bool {
	return d.Functions == nil && d.Inferred == InferredCalls{} && d.Recordings == nil && d.Settings == nil
}

// A ChangedFunction holds the changed calls of one caller.
type ChangedFunction struct {
	Name  string        `json:"name"`          // in the new profile, if that has it
	Own   bool          `json:"own,omitempty"` // it is in the main package's module
	Share float64       `json:"share"`
	Calls []ChangedCall `json:"calls"` // heaviest first
}

// A ChangedCall is a measured call that is hot in one of the profiles, and not hot in the same place in the other.
type ChangedCall struct {
	Kind  Kind    `json:"kind"`
	Old   *Place  `json:"old,omitempty"` // nil if it has become hot
	New   *Place  `json:"new,omitempty"` // nil if it has become cold
	Share float64 `json:"share"`         // its percentage of the weight, in the new profile if it is hot there
}

// A Place is where a call is.
type Place bridge.Site

// A Kind says what has become of a call.
type Kind string

// The kinds.
const (
	Hot      Kind = "hot"
	Cold     Kind = "cold"
	Lost     Kind = "lost"     // it is cold, because it has no place in the code
	Withheld Kind = "withheld" // it is cold, because it is hidden from the compiler
	Moved    Kind = "moved"    // to another line
	Renamed  Kind = "renamed"  // its caller or its callee has another name
)

// InferredCalls counts the inferred calls that differ. They are many and light, and move with
// most edits, so they are not listed.
type InferredCalls struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
	Moved   int `json:"moved"`
}

// A ChangedRecording is a recording with another share. That is 0 in a profile that lacks it.
type ChangedRecording struct {
	recording.Recording
	OldShare float64 `json:"oldShare"`
}

// Compare returns the differences between two profiles.
func Compare(old, now Content) Diff {
	isInferred := func(c recording.Call) bool { return c.Inferred != "" }
	isMeasured := func(c recording.Call) bool { return c.Inferred == "" }
	d := Diff{
		Functions:  byFunction(changedCalls(old, now, isMeasured)),
		Unplanned:  old.Effect.Replaced != "" && now.Calls != nil && now.Settings == nil,
		Recordings: changedRecordings(old.Recordings, now.Recordings),
		Settings:   settings.Differences(old.Settings, now.Settings),
	}
	for i, f := range d.Functions {
		pkg, module := linkname.Package(linkname.Unbarred(f.Name)), cmp.Or(now.Effect.Module, old.Effect.Module)
		d.Functions[i].Own = pkg == "main" || (module != "" && linkname.Within(pkg, module))
	}
	switch {
	case now.Effect.Replaced == cmp.Or(old.digest, recording.Digest(nil)):
		d.Optimized = &now.Effect.Optimized
	case old.Effect.Replaced != "" && now.Effect.Replaced != "":
		d.Optimized = &recording.Optimized{Before: old.Effect.After, After: now.Effect.After, Left: now.Effect.Left}
	}
	for _, c := range changedCalls(old, now, isInferred) {
		switch {
		case c.Old == nil:
			d.Inferred.Added++
		case c.New == nil:
			d.Inferred.Removed++
		default:
			d.Inferred.Moved++
		}
	}
	return d
}

// onlyHotIn returns the selected calls that a optimizes and b does not. If both have the same recordings, it shows
// when one call of a function has moved to the line that another had, and those do not count as the same call.
func onlyHotIn(a, b Content, selected func(recording.Call) bool) []recording.Call {
	sameRecordings := len(a.Recordings) > 0 && slices.EqualFunc(a.Recordings, b.Recordings, func(x, y recording.Recording) bool { return x.ID == y.ID })
	inB := map[edges.Edge]recording.Call{}
	for _, c := range b.Calls {
		if c.Optimized() {
			inB[c.Edge] = c
		}
	}
	return slices.DeleteFunc(slices.Clone(a.Calls), func(c recording.Call) bool {
		other, alsoInB := inB[c.Edge]
		recordedAlike := slices.ContainsFunc(c.Recorded, func(e edges.Edge) bool { return slices.Contains(other.Recorded, e) })
		isAnother := sameRecordings && c.Recorded != nil && other.Recorded != nil && !recordedAlike
		return !selected(c) || !c.Optimized() || (alsoInB && !isAnother)
	})
}

// changedCalls returns a change for each selected call that only one of the profiles optimizes.
func changedCalls(old, now Content, selected func(recording.Call) bool) []ChangedCall {
	gone, come := onlyHotIn(old, now, selected), onlyHotIn(now, old, selected)
	before := predecessors(gone, come)
	oldTotal, newTotal := old.total(), now.total()

	var changes []ChangedCall
	followed := map[edges.Edge]bool{}
	for _, c := range come {
		change := ChangedCall{Kind: Hot, New: new(Place(c.Edge)), Share: 100 * float64(c.Weight) / newTotal}
		if was, ok := before[c.Edge]; ok {
			followed[was] = true
			change.Kind, change.Old = Moved, new(Place(was))
			if was.Caller != c.Caller || was.Callee != c.Callee {
				change.Kind = Renamed
			}
		}
		changes = append(changes, change)
	}
	fates := coldFates(now)
	for _, c := range gone {
		if followed[c.Edge] {
			continue
		}
		kind := fates[c.Edge]
		for _, recorded := range c.Recorded {
			kind = cmp.Or(kind, fates[recorded])
		}
		changes = append(changes, ChangedCall{Kind: cmp.Or(kind, Cold), Old: new(Place(c.Edge)), Share: 100 * float64(c.Weight) / oldTotal})
	}
	return changes
}

// predecessors maps each call in come to the call in gone that it has replaced, if there is one.
// Two calls are paired if they stem from the same recorded call. Profiles of different recordings
// may have none in common. So the remaining calls of one caller and callee are paired in the
// order of their lines, if both lists have equally many.
func predecessors(gone, come []recording.Call) map[edges.Edge]edges.Edge {
	byRecorded, before, followed := map[edges.Edge]edges.Edge{}, map[edges.Edge]edges.Edge{}, map[edges.Edge]bool{}
	for _, c := range gone {
		for _, recorded := range c.Recorded {
			byRecorded[recorded] = c.Edge
		}
	}
	for _, c := range come {
		for _, recorded := range c.Recorded {
			if was, ok := byRecorded[recorded]; ok {
				before[c.Edge], followed[was] = was, true
				break
			}
		}
	}

	type ends struct{ caller, callee string }
	olds, news := map[ends][]edges.Edge{}, map[ends][]edges.Edge{}
	for _, c := range gone {
		if !followed[c.Edge] {
			olds[ends{c.Caller, c.Callee}] = append(olds[ends{c.Caller, c.Callee}], c.Edge)
		}
	}
	for _, c := range come {
		if _, ok := before[c.Edge]; !ok {
			news[ends{c.Caller, c.Callee}] = append(news[ends{c.Caller, c.Callee}], c.Edge)
		}
	}
	for key, list := range news {
		if len(list) != len(olds[key]) {
			continue
		}
		for i, e := range list {
			before[e] = olds[key][i]
		}
	}
	return before
}

// coldFates returns the kind for each call that a profile has parked or withheld, under its place and its recorded ones.
func coldFates(c Content) map[edges.Edge]Kind {
	fates := map[edges.Edge]Kind{}
	for _, call := range c.Calls {
		for _, e := range append([]edges.Edge{call.Edge}, call.Recorded...) {
			switch {
			case call.Parked:
				fates[e] = Lost
			case call.Withheld != "":
				fates[e] = Withheld
			}
		}
	}
	return fates
}

// byFunction groups changes by their callers. Those of a renamed caller go together, under its new name.
func byFunction(changes []ChangedCall) []ChangedFunction {
	renamed := map[string]string{}
	for _, c := range changes {
		if c.Kind == Renamed && renamed[c.Old.Caller] == "" {
			renamed[c.Old.Caller] = c.New.Caller
		}
	}
	slices.SortStableFunc(changes, func(a, b ChangedCall) int { return cmp.Compare(b.Share, a.Share) })
	var functions []ChangedFunction
	index := map[string]int{}
	for _, c := range changes {
		name := cmp.Or(c.New, c.Old).Caller
		if c.New == nil {
			name = cmp.Or(renamed[name], name)
		}
		if _, ok := index[name]; !ok {
			index[name] = len(functions)
			functions = append(functions, ChangedFunction{Name: name})
		}
		f := &functions[index[name]]
		f.Share, f.Calls = f.Share+c.Share, append(f.Calls, c)
	}
	slices.SortStableFunc(functions, func(a, b ChangedFunction) int { return cmp.Compare(b.Share, a.Share) })
	return functions
}

func changedRecordings(old, now []recording.Recording) []ChangedRecording {
	const negligible = 0.05 // percent
	shareIn := func(recordings []recording.Recording, id string) float64 {
		if i := slices.IndexFunc(recordings, func(b recording.Recording) bool { return b.ID == id }); i >= 0 {
			return recordings[i].Share
		}
		return 0
	}
	var changes []ChangedRecording
	for _, b := range now {
		if was := shareIn(old, b.ID); was == 0 || math.Abs(was-b.Share) >= negligible {
			changes = append(changes, ChangedRecording{b, was})
		}
	}
	for _, b := range old {
		if was := b.Share; shareIn(now, b.ID) == 0 {
			b.Share = 0
			changes = append(changes, ChangedRecording{b, was})
		}
	}
	return changes
}
