package recording

import (
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/format/settings"
)

// FormatVersion is the version of the annotations that this release writes.
const FormatVersion = 3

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

	// Edges is a digest of the measured edges, and Samples one of all the stacks and their weights.
	// They show whether another tool has edited the file. Versions 1 and 2 have only Edges.
	Edges   string `json:"edges"`
	Samples string `json:"samples,omitempty"`

	// Code is a digest of today's code, the toolchain and the settings.
	Code string `json:"code"`

	// Calls is a digest of just the code that the edges lie in.
	Calls string `json:"calls,omitempty"`

	settings.Memory

	Refreshes int    `json:"refreshes"`
	Totals    Totals `json:"totals"`

	// StoredParts is in the order of the part labels. It is empty in version 1.
	StoredParts []storedPart `json:"parts,omitempty"`
}

// A storedPart is a part as the state lists it.
type storedPart struct {
	Part

	// With is the number of an earlier part of the same build, whose snapshot
	// this one shares. It is 0 for the first part of a build.
	With int `json:"with,omitempty"`
}

// Totals are a profile's weights.
type Totals struct {
	Hot     ByQuality            `json:"hot"`               // of the measured edges that are hot
	Modules map[string]ByQuality `json:"modules,omitempty"` // Hot, by the module of the caller
	Flow    int64                `json:"flow,omitempty"`
	Nested  int64                `json:"nested,omitempty"`
	Likely  []Likely             `json:"likely,omitempty"` // heaviest first
	Effect  Effect               `json:"effect,omitzero"`
}

// An Effect says what the compiler was predicted to do with a profile when that was written.
type Effect struct {
	Optimized

	// Replaced is the [Digest] of the profile that this one has replaced, which Before describes.
	Replaced string `json:"replaced,omitempty"`

	// Module is the path of the main package's module.
	Module string `json:"module,omitempty"`

	// Harmless names the callees whose lost calls could not have been optimized, sorted.
	Harmless []string `json:"harmless,omitempty"`
}

// Optimized counts the inlinings and devirtualizations that a profile causes in today's code, before and after a refresh.
type Optimized struct {
	Before ByOrigin `json:"before"`
	After  ByOrigin `json:"after"`
	Gained ByOrigin `json:"gained"` // those of After that Before lacks

	// Left is how many more the measured calls would cause, if none were withheld.
	Left int `json:"left"`
}

// A ByOrigin divides a number of optimizations by the function that is compiled.
type ByOrigin struct {
	Own          int `json:"own"` // in the main package's module
	Dependencies int `json:"dependencies"`
	Standard     int `json:"standard"`
}

// Total returns the sum.
func (c ByOrigin) Total() int { return c.Own + c.Dependencies + c.Standard }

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

// IsNewer reports whether a later release has written the state, which may then hold more than was read.
func (s *State) IsNewer() bool { return s.Version > FormatVersion }

// Parts returns the parts that the state lists.
func (s *State) Parts() []Part {
	parts := make([]Part, len(s.StoredParts))
	for i, stored := range s.StoredParts {
		parts[i] = stored.Part
	}
	return parts
}

// States returns all the states in a profile's comments, whether or not they still describe its
// samples. There are several if another tool has merged refreshed profiles.
func States(p *profile.Profile) []*State {
	var states []*State
	for _, comment := range p.Comments {
		text, ok := strings.CutPrefix(comment, statePrefix)
		if !ok {
			continue
		}
		state := new(State)
		state.Settings.NameDistance = settings.Default().NameDistance
		// A later release may write what this one cannot read. The fields that do read still hold.
		_ = json.Unmarshal([]byte(text), state)
		// Version 1 has no key "withhold", and version 2 leaves it out when it rewrites a file of version 1.
		var keys struct{ Settings struct{ Withhold *bool } }
		_ = json.Unmarshal([]byte(text), &keys)
		state.FirstFormat = keys.Settings.Withhold == nil
		if !state.Totals.valid() {
			// Without the digests the code counts as changed, so the next refresh works the totals out again.
			state.Totals, state.Code, state.Calls = Totals{}, "", ""
		}
		states = append(states, state)
	}
	return states
}

// ReadState returns the state of a refreshed profile. It returns nil for one
// that no refresh wrote, or that another tool has edited since.
func ReadState(p *profile.Profile) *State {
	for _, state := range States(p) {
		if state.Edges == edgesDigest(p) && (state.Samples == "" || state.Samples == samplesDigest(p)) {
			return state
		}
	}
	return nil
}

// Snapshots returns the snapshots in a profile, each by the label of the first
// part of its build. The state is what [ReadState] returned.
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

// PartNumbers returns the number of each build's first part in a file that
// holds the given builds. The other parts follow it. A file with only one
// part does not number it, and the result is then 0.
func PartNumbers(builds []Build) []int {
	numbers := make([]int, len(builds))
	if len(builds) == 1 && len(builds[0].Parts) == 1 {
		return numbers
	}
	next := 1
	for i, r := range builds {
		numbers[i] = next
		next += len(r.Parts)
	}
	return numbers
}

// Annotate completes a profile that holds the samples of the given builds.
// It sets the profile's time and duration, and adds comments with a summary for
// people, the state and the builds' snapshots. It fills in the version,
// the parts and the digests of the samples.
func Annotate(p *profile.Profile, state State, summary string, builds []Build) error {
	state.Version, state.StoredParts = FormatVersion, nil
	state.Edges, state.Samples = edgesDigest(p), samplesDigest(p)
	var parts []Part
	var snapshots []string
	for i, first := range PartNumbers(builds) {
		r, label := builds[i], ""
		parts = append(parts, r.Parts...)
		if first > 0 {
			label = strconv.Itoa(first)
		}
		state.StoredParts = append(state.StoredParts, storedPart{Part: r.Parts[0]})
		for _, part := range r.Parts[1:] {
			state.StoredParts = append(state.StoredParts, storedPart{Part: part, With: first})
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
