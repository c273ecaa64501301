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
const FormatVersion = 1

// The labels that a refresh puts on samples.
const (
	labelPrefix    = "pgorefresh."
	QualityLabel   = labelPrefix + "quality"   // the lowest among the sample's edges
	InferredLabel  = labelPrefix + "inferred"  // the sample was never recorded
	uncheckedLabel = labelPrefix + "unchecked" // one of its edges passed through
	inheritedLabel = labelPrefix + "inherited" // its quality in a file that another tool then edited
	partLabel      = labelPrefix + "part"      // which of several recordings it is from
)

const (
	summaryPrefix  = "pgorefresh: "
	statePrefix    = "#pgorefresh state "
	snapshotPrefix = "#pgorefresh snapshot "
)

func ours(comment string) bool {
	return strings.HasPrefix(comment, summaryPrefix) || strings.HasPrefix(comment, "#pgorefresh ")
}

// State is what a refreshed profile says about itself.
type State struct {
	Version   int      `json:"version"`
	Edges     string   `json:"edges"`           // a digest, which shows whether another tool has edited the samples
	Code      string   `json:"code"`            // a digest of all else that the refresh depended on
	Calls     string   `json:"calls,omitempty"` // a digest of just the code that the edges lie in
	Refreshes int      `json:"refreshes"`
	Settings  Settings `json:"settings"`
	Totals    Totals   `json:"totals"`
}

// Settings are the choices that shape a profile, which it remembers.
type Settings struct {
	GOOS         string            `json:"goos,omitempty"`
	GOARCH       string            `json:"goarch,omitempty"`
	CGOEnabled   string            `json:"cgo,omitempty"`
	Tags         string            `json:"tags,omitempty"`
	Renames      map[string]string `json:"renames,omitempty"`
	NameDistance int               `json:"nameDistance"`
	MinQuality   match.Quality     `json:"minQuality"`
	Guess        bool              `json:"guess,omitempty"`
	Nested       bool              `json:"nested,omitempty"`
	Compact      bool              `json:"compact,omitempty"`
}

// Totals are a profile's weights.
type Totals struct {
	Hot    ByQuality `json:"hot"` // of the measured edges that are hot, worst quality first
	Flow   int64     `json:"flow,omitempty"`
	Nested int64     `json:"nested,omitempty"`
}

// ReadState returns the state of a refreshed profile. It returns nil for one
// that no refresh wrote or that another tool has edited since, whose frames then
// count as recorded.
func ReadState(p *profile.Profile) *State {
	digest := ""
	for _, comment := range p.Comments {
		text, ok := strings.CutPrefix(comment, statePrefix)
		if !ok {
			continue
		}
		// A later release may write what this one cannot read, but the fields that do read still hold.
		state := State{Settings: Settings{NameDistance: match.DefaultNameDistance}}
		_ = json.Unmarshal([]byte(text), &state)
		if digest == "" {
			digest = digestOf(p)
		}
		if state.Edges == digest {
			return &state
		}
	}
	return nil
}

// Snapshots returns the snapshots in a profile by the names of their parts.
// The state is what ReadState returned.
func Snapshots(p *profile.Profile, state *State) map[string][]byte {
	if state == nil {
		return nil
	}
	found := map[string][]byte{}
	for _, comment := range p.Comments {
		if rest, ok := strings.CutPrefix(comment, snapshotHead(state.Edges)); ok {
			name, text, _ := strings.Cut(rest, " ")
			found[name], _ = base64.RawStdEncoding.DecodeString(text) // what is left fails to decode later
		}
	}
	return found
}

func snapshotHead(digest string) string { return snapshotPrefix + digest + "/" }

func digestOf(p *profile.Profile) string {
	var sum uint64
	for e, weight := range Measured(p) {
		h := fnv.New64a()
		h.Write([]byte(e.Caller + "\n" + e.Callee + "\n" + strconv.Itoa(e.Offset) + " " + strconv.FormatInt(weight, 10)))
		sum += h.Sum64()
	}
	return fmt.Sprintf("%016x", sum)
}

// Annotate adds the state, a line for people and each part's snapshot to the
// comments of a profile that Write or Join made. It sets the state's Version and Edges.
func Annotate(p *profile.Profile, state State, summary string, snapshots [][]byte) error {
	state.Version, state.Edges = FormatVersion, digestOf(p)
	text, err := json.Marshal(state)
	if err != nil {
		return err
	}
	p.Comments = append(p.Comments, summaryPrefix+summary, statePrefix+string(text))
	for i, snapshot := range snapshots {
		p.Comments = append(p.Comments, snapshotHead(state.Edges)+partName(i, len(snapshots))+" "+base64.RawStdEncoding.EncodeToString(snapshot))
	}
	return nil
}

func partName(i, parts int) string {
	if parts == 1 {
		return ""
	}
	return strconv.Itoa(i + 1)
}
