package draft

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/match"
)

// A detail says how much of each sample is written. It changes no edge.
type detail struct {
	// compact keeps only what the compiler and the next refresh read: the two
	// leaf-most locations, and any caller on which the names in those depend.
	compact bool

	// leafLines keeps the line of the leaf in a compact profile. The compiler ignores it, but -guess needs it.
	leafLines bool
}

// Encode returns the draft as a profile with its annotations. The state says what
// the profile was refreshed for, and Encode adds the totals. The samples share their
// stacks and labels with one another, and their numeric labels with the recordings.
func (d Draft) Encode(state recording.State, effect recording.Effect) (*profile.Profile, error) {
	kept := detail{compact: state.Settings.Compact, leafLines: state.Settings.Guess}
	builds := make([]recording.Build, len(d.Carried.Builds))
	for i, c := range d.Carried.Builds {
		builds[i] = c.Build
		builds[i].Snapshot = c.Old.Snapshot().Encode()
	}

	b := recording.NewBuilder(builds[0].Profile)
	for i, firstPart := range recording.PartNumbers(builds) {
		c := d.Carried.Builds[i]
		if kept.compact {
			b.IncludeComments(c.Build.Profile)
		} else {
			b.Include(c.Build.Profile)
		}
		w := sampleWriter{stackWriter: newStackWriter(b, kept, d.hiding()), carried: c, divisions: d.divisions}
		w.writeAll(firstPart)
	}
	if kept.compact {
		// Sorting puts similar names side by side, where they compress better.
		slices.SortStableFunc(b.Profile.Function, func(f, g *profile.Function) int { return strings.Compare(f.Name, g.Name) })
	}
	for _, e := range d.Inferred {
		b.Add(inferredSample(b, e))
	}

	state.Totals = d.Totals()
	state.Totals.Effect = effect
	return b.Profile, recording.Annotate(b.Profile, state, summary(state.Totals.Hot), builds)
}

// summary returns the line that "go tool pprof" shows for a refreshed profile.
func summary(hot recording.ByQuality) string {
	share := func(q match.Quality) float64 { return 100 * float64(hot[q]) / float64(max(1, hot.Checked())) }
	return fmt.Sprintf("hot weight is %.1f%% precise, %.1f%% adjusted, %.1f%% guessed, %.1f%% unmatched",
		share(match.Precise), share(match.Adjusted), share(match.Guessed), share(match.Unmatched))
}

// inferredSample returns a sample with just one edge. It gets no CPU time unless
// that is the weight, so that pprof's usual view shows what was measured.
func inferredSample(b *recording.Builder, e Inferred) *profile.Sample {
	location := func(address uint64, name, file string, start, offset int) *profile.Location {
		fn := b.Unchanged(recording.Function{Name: name, File: file, Start: int64(start)})
		return b.Location(nil, address, []profile.Line{{Function: fn, Line: int64(start + offset)}})
	}
	callerStart, labels := e.From.Start, e.By.Labels()
	if e.Hidden {
		callerStart += recording.WithheldShift
		labels[recording.WithheldLabel] = []string{string(recording.Chosen)}
	}
	s := &profile.Sample{
		// The addresses differ, since equal frames would give no edge.
		Location: []*profile.Location{
			location(1, e.Callee, e.To.File, e.To.Start, 0),
			location(2, e.Caller, e.From.File, callerStart, e.Written().Offset),
		},
		Value: make([]int64, len(b.Profile.SampleType)),
		Label: labels,
	}
	value, _ := edges.ValueIndex(b.Profile)
	s.Value[value] = e.Weight
	return s
}

// A sampleWriter writes the samples of one build.
type sampleWriter struct {
	*stackWriter
	carried   *carry.Carried
	divisions Divisions
	value     int // the index of the weight among a sample's values

	pieces [][]piece                              // for each stack, once it has been written
	labels map[recording.Mark]map[string][]string // of the samples that were recorded without any, which share them
	stack  carry.Stack                            // scratch space
}

// A piece is a stack, or one of the parts into which it is divided.
type piece struct {
	locations []*profile.Location
	mark      recording.Mark
	weight    int64 // what no sample has taken yet, if the stack is divided
}

// writeAll writes every sample. The build's parts are numbered from firstPart.
func (w *sampleWriter) writeAll(firstPart int) {
	w.value, _ = edges.ValueIndex(w.carried.Build.Profile)
	w.pieces = make([][]piece, len(w.carried.Samples.Stacks))
	w.labels = map[recording.Mark]map[string][]string{}
	for i, s := range w.carried.Build.Profile.Sample {
		part := firstPart + w.carried.Build.PartOf(i)
		pieces := w.piecesOf(w.carried.Samples.StackOf(i))
		if len(pieces) == 1 || s.Value[w.value] == 0 {
			w.sample(s, part, pieces[0], slices.Clone(s.Value))
			continue
		}
		for k, values := range w.deal(s, pieces) {
			if values[w.value] > 0 {
				w.sample(s, part, pieces[k], values)
			}
		}
	}
}

// piecesOf returns the pieces of a stack that have weight, and at least one.
func (w *sampleWriter) piecesOf(index int) []piece {
	if w.pieces[index] != nil {
		return w.pieces[index]
	}
	w.carried.Load(&w.stack, index)
	for weight := range w.divisions.pieces(w.carried, w.stack) {
		if weight > 0 || w.stack.Weight == 0 {
			written := w.write(w.stack, len(w.stack.Sample.Location))
			w.pieces[index] = append(w.pieces[index], piece{written.locations, written.mark(w.hidden), weight})
		}
	}
	return w.pieces[index]
}

// deal divides the values of a sample among the pieces of its stack, in
// proportion to the weight that each has left. The stack's last sample takes the
// rest, so every piece ends up with exactly its weight.
func (w *sampleWriter) deal(s *profile.Sample, pieces []piece) [][]int64 {
	left := make([]int64, len(pieces))
	for k, p := range pieces {
		left[k] = p.weight
	}
	taken := count.Split(s.Value[w.value], left)
	values := make([][]int64, len(pieces))
	for _, v := range s.Value {
		for k, share := range count.Split(v, taken) {
			values[k] = append(values[k], share)
		}
	}
	for k := range pieces {
		pieces[k].weight -= taken[k]
	}
	return values
}

func (w *sampleWriter) sample(recorded *profile.Sample, part int, p piece, values []int64) {
	p.mark.Part = part
	s := &profile.Sample{Location: slices.Clip(p.locations), Value: values, Label: w.label(p.mark, recorded)}
	if w.compact {
		w.builder.Merge(s)
		return
	}
	s.NumLabel, s.NumUnit = recorded.NumLabel, recorded.NumUnit
	w.builder.Add(s)
}

// label returns the labels for a mark, together with those that a sample was recorded with.
func (w *sampleWriter) label(mark recording.Mark, recorded *profile.Sample) map[string][]string {
	if w.labels[mark] == nil {
		w.labels[mark] = mark.Labels()
	}
	if len(recorded.Label) == 0 {
		return w.labels[mark]
	}
	labels := maps.Clone(w.labels[mark])
	for name, values := range recorded.Label {
		if !w.compact || name == recording.InheritedLabel {
			labels[name] = values
		}
	}
	return labels
}
