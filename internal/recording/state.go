package recording

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/edges"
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

// ByQuality holds a weight for each quality.
type ByQuality [match.Unchecked + 1]int64

// A Part is one recording within a file.
type Part struct {
	Profile  *profile.Profile
	Snapshot []byte // nil if there is none
	Several  bool   // the file has other parts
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

// Open takes a profile apart, without changing it. The state is what ReadState returned.
func Open(p *profile.Profile, state *State) (found []Part) {
	if state == nil && !slices.ContainsFunc(p.Sample, func(s *profile.Sample) bool { return s.Label[QualityLabel] != nil }) {
		return []Part{{Profile: p}}
	}
	type part struct {
		*builder
		locations map[*profile.Location]*profile.Location
	}
	var order []string
	parts := map[string]part{}
	for _, s := range p.Sample {
		if s.Label[InferredLabel] != nil {
			continue
		}
		name := ""
		if state != nil {
			name = strings.Join(s.Label[partLabel], "")
		}
		b, ok := parts[name]
		if !ok {
			b = part{newBuilder(p, true), map[*profile.Location]*profile.Location{}}
			parts[name], order = b, append(order, name)
		}
		recorded := &profile.Sample{Value: s.Value, Label: recordedLabels(s, state == nil), NumLabel: s.NumLabel, NumUnit: s.NumUnit}
		for _, loc := range s.Location {
			switch {
			case b.locations[loc] != nil:
			case state == nil:
				b.locations[loc] = b.copyLocation(loc, false)
			default:
				address, lines := restore(loc, b.builder)
				b.locations[loc] = b.location(loc.Mapping, address, lines)
			}
			recorded.Location = append(recorded.Location, b.locations[loc])
		}
		b.merge(recorded)
	}
	snapshots := Snapshots(p, state)
	for _, name := range order {
		found = append(found, Part{Profile: parts[name].Profile, Snapshot: snapshots[name], Several: len(order) > 1})
	}
	return found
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

// recordedLabels returns the user's labels. In an edited file, a quality can no
// longer be worked out again, so it stays as a ceiling.
func recordedLabels(s *profile.Sample, edited bool) map[string][]string {
	var labels map[string][]string
	for key, values := range s.Label {
		if edited && key == QualityLabel && (slices.Contains(values, match.Guessed.String()) || slices.Contains(values, match.Adjusted.String())) {
			key = inheritedLabel
		} else if strings.HasPrefix(key, labelPrefix) && (key != inheritedLabel || labels[key] != nil) {
			continue
		}
		if labels == nil {
			labels = map[string][]string{}
		}
		labels[key] = values
	}
	return labels
}

func snapshotHead(digest string) string { return snapshotPrefix + digest + "/" }

// Measured returns the edges of the samples that were recorded.
func Measured(p *profile.Profile) edges.Weights {
	return edges.Of(&profile.Profile{
		SampleType: p.SampleType, Location: p.Location, Function: p.Function,
		Sample: slices.DeleteFunc(slices.Clone(p.Sample), func(s *profile.Sample) bool { return s.Label[InferredLabel] != nil }),
	})
}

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
