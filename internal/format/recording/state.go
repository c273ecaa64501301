package recording

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/match"
)

// FormatVersion is the version of the annotations that this release writes.
const FormatVersion = 2

// The comments that a refresh writes start with these.
const (
	summaryPrefix  = "pgorefresh: "
	hiddenPrefix   = "#pgorefresh " // pprof shows these only when it is asked to
	statePrefix    = hiddenPrefix + "state "
	snapshotPrefix = hiddenPrefix + "snapshot "
)

func isAnnotation(comment string) bool {
	return strings.HasPrefix(comment, summaryPrefix) || strings.HasPrefix(comment, hiddenPrefix)
}

// State is what a refreshed profile says about itself.
type State struct {
	Version int `json:"version"`

	// Matcher is the revision of the matcher that carried the samples. It is 0 in version 1.
	Matcher int `json:"matcher,omitempty"`

	// Edges is a digest of the measured edges. It shows whether another tool has edited the samples.
	Edges string `json:"edges"`

	// Code is a digest of today's code, the toolchain and the settings.
	Code string `json:"code"`

	// Calls is a digest of just the code that the edges lie in.
	Calls string `json:"calls,omitempty"`

	// Starts is a digest of the start lines of that code, on which nested keys depend.
	Starts string `json:"starts,omitempty"`

	// Bars has an entry for each name in Settings.NoInline.
	Bars map[string]Followed `json:"bars,omitempty"`

	// Tuned has an entry for each name in Settings.Choices.
	Tuned map[string]Tuned `json:"tuned,omitempty"`

	Refreshes int      `json:"refreshes"`
	Settings  Settings `json:"settings"`
	Totals    Totals   `json:"totals"`

	// Parts is in the order of the part labels. It is empty in version 1.
	Parts []StoredPart `json:"parts,omitempty"`
}

// Followed holds the names of a function that the settings name.
type Followed struct {
	Recorded []string `json:"recorded,omitempty"` // by these it is followed through renames
	Today    []string `json:"today"`              // as of the last refresh
}

// A StoredPart is a part as the state lists it.
type StoredPart struct {
	Part

	// With is the number of an earlier part of the same recording, whose snapshot
	// this one shares. It is 0 for the first part of a recording.
	With int `json:"with,omitempty"`
}

// Totals are a profile's weights.
type Totals struct {
	Hot      ByQuality            `json:"hot"`               // of the measured edges that are hot
	Modules  map[string]ByQuality `json:"modules,omitempty"` // Hot, by the module of the caller
	Flow     int64                `json:"flow,omitempty"`
	Nested   int64                `json:"nested,omitempty"`
	Withheld []Withheld           `json:"withheld,omitempty"` // heaviest first
	Likely   []Likely             `json:"likely,omitempty"`   // heaviest first
}

// A Likely is a rename that the matcher has refused, and that would bring back some hot weight.
type Likely struct {
	Old    string `json:"old"`
	New    string `json:"new"`
	Weight int64  `json:"weight"`
}

// valid reports whether no hot weight is negative.
func (t Totals) valid() bool {
	for _, hot := range t.Modules {
		if !hot.valid() {
			return false
		}
	}
	return t.Hot.valid()
}

// ReadState returns the state of a refreshed profile. It returns nil for one
// that no refresh wrote, or that another tool has edited since.
func ReadState(p *profile.Profile) *State {
	digest := ""
	for _, comment := range p.Comments {
		text, ok := strings.CutPrefix(comment, statePrefix)
		if !ok {
			continue
		}
		state := State{Settings: Settings{NameDistance: match.DefaultNameDistance}}
		// A later release may write what this one cannot read. The fields that do read still hold.
		_ = json.Unmarshal([]byte(text), &state)
		if digest == "" {
			digest = edgesDigest(p)
		}
		if state.Edges == digest {
			if !state.Totals.valid() {
				// The totals are worked out again when the code does not seem to be the same.
				state.Totals, state.Code, state.Calls = Totals{}, "", ""
			}
			return &state
		}
	}
	return nil
}

// Snapshots returns the snapshots in a profile, each by the label of the first
// part of its recording. The state is what [ReadState] returned.
func Snapshots(p *profile.Profile, state *State) map[string][]byte {
	if state == nil {
		return nil
	}
	found := map[string][]byte{}
	for _, comment := range p.Comments {
		if rest, ok := strings.CutPrefix(comment, snapshotHead(state.Edges)); ok {
			label, text, _ := strings.Cut(rest, " ")
			// After an error here, decoding the snapshot fails, and that is reported.
			found[label], _ = base64.RawStdEncoding.DecodeString(text)
		}
	}
	return found
}

func snapshotHead(digest string) string { return snapshotPrefix + digest + "/" }

// edgesDigest hashes the measured edges of a profile, in no order.
func edgesDigest(p *profile.Profile) string {
	var sum uint64
	for e, weight := range edgesOf(p, isRecorded) {
		h := fnv.New64a()
		h.Write([]byte(e.Caller + "\n" + e.Callee + "\n" + strconv.Itoa(e.Offset) + " " + strconv.FormatInt(weight, 10)))
		sum += h.Sum64()
	}
	return fmt.Sprintf("%016x", sum)
}

// PartNumbers returns the number of each recording's first part in a file that
// holds the given recordings. The other parts follow it. A file with only one
// part does not number it, and the result is then 0.
func PartNumbers(recordings []Recording) []int {
	numbers := make([]int, len(recordings))
	if len(recordings) == 1 && len(recordings[0].Parts) == 1 {
		return numbers
	}
	next := 1
	for i, r := range recordings {
		numbers[i] = next
		next += len(r.Parts)
	}
	return numbers
}

// Annotate completes a profile that holds the samples of the given recordings.
// It sets the profile's time and duration, and adds comments with a summary for
// people, the state and the recordings' snapshots. It fills in the Version,
// Edges and Parts of the state.
func Annotate(p *profile.Profile, state State, summary string, recordings []Recording) error {
	state.Version, state.Edges, state.Parts = FormatVersion, edgesDigest(p), nil
	var parts []Part
	var snapshots []string
	for i, first := range PartNumbers(recordings) {
		r, label := recordings[i], ""
		parts = append(parts, r.Parts...)
		if first > 0 {
			label = strconv.Itoa(first)
		}
		state.Parts = append(state.Parts, StoredPart{Part: r.Parts[0]})
		for _, part := range r.Parts[1:] {
			state.Parts = append(state.Parts, StoredPart{Part: part, With: first})
		}
		snapshots = append(snapshots, snapshotHead(state.Edges)+label+" "+base64.RawStdEncoding.EncodeToString(r.Snapshot))
	}
	text, err := json.Marshal(state)
	if err != nil {
		return err
	}
	setTimes(p, parts)
	p.Comments = append(p.Comments, summaryPrefix+summary, statePrefix+string(text))
	p.Comments = append(p.Comments, snapshots...)
	return nil
}
