package recording

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/quality"
)

// The labels that a refresh puts on samples.
const (
	labelPrefix    = "pgorefresh."
	QualityLabel   = labelPrefix + "quality"   // the lowest among the sample's edges
	InferredLabel  = labelPrefix + "inferred"  // the sample was never recorded
	UncheckedLabel = labelPrefix + "unchecked" // one of its edges passed through
	InheritedLabel = labelPrefix + "inherited" // its quality in a file that another tool then edited
	WithheldLabel  = labelPrefix + "withheld"  // why each of its withheld calls is so, from the outermost
	partLabel      = labelPrefix + "part"      // which of several parts it is from, counting from 1
)

// An Inference is a way to find an edge that was never recorded. It is the
// value of [InferredLabel].
type Inference string

// The inferences.
const (
	Flow   Inference = "flow"   // a new call in a hot block
	Nested Inference = "nested" // a call inside a body that the compiler inlines
)

// A Mark is what a refresh says about one recorded sample.
type Mark struct {
	Quality   quality.Quality
	Unchecked bool
	Withheld  Reasons
	Part      int // counting from 1 over the whole file; 0 if it has only one
}

// Labels returns the labels that stand for m.
func (m Mark) Labels() map[string][]string {
	labels := map[string][]string{QualityLabel: {m.Quality.String()}}
	if m.Unchecked {
		labels[UncheckedLabel] = []string{"true"}
	}
	if m.Withheld != "" {
		labels[WithheldLabel] = strings.Fields(string(m.Withheld))
	}
	if m.Part > 0 {
		labels[partLabel] = []string{strconv.Itoa(m.Part)}
	}
	return labels
}

// Labels returns the labels of a sample that was inferred in this way.
func (i Inference) Labels() map[string][]string {
	return map[string][]string{QualityLabel: {quality.Guessed.String()}, InferredLabel: {string(i)}}
}

// Ceiling returns the best quality that a recorded sample can have. It is less
// than precise if an earlier refresh carried the sample in a way that can no
// longer be undone, because another tool has edited the file since.
func Ceiling(s *profile.Sample) quality.Quality {
	inherited := s.Label[InheritedLabel]
	if len(inherited) == 0 {
		return quality.Precise
	}
	var q quality.Quality
	if q.UnmarshalText([]byte(inherited[0])) != nil {
		return quality.Guessed
	}
	return min(q, quality.Precise)
}

func isRecorded(s *profile.Sample) bool { return s.Label[InferredLabel] == nil }

// recordedLabels returns the labels that a sample had before it was refreshed.
// In an edited file its quality cannot be worked out again, so that stays as its ceiling.
func recordedLabels(s *profile.Sample, edited bool) map[string][]string {
	labels := maps.Clone(s.Label)
	maps.DeleteFunc(labels, func(key string, _ []string) bool { return key != InheritedLabel && strings.HasPrefix(key, labelPrefix) })
	had := s.Label[QualityLabel]
	carried := slices.Contains(had, quality.Guessed.String()) || slices.Contains(had, quality.Adjusted.String())
	if edited && carried {
		labels[InheritedLabel] = had
	}
	if len(labels) == 0 {
		return nil
	}
	return labels
}
