package recording

import (
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/match"
)

// An Inferred is an edge that was never recorded.
type Inferred struct {
	edges.Edge
	From, To Declared
	Weight   int64
	Kind     string // the value of its InferredLabel
}

// Declared says where a function is.
type Declared struct {
	File  string
	Start int
}

// Infer adds a sample for an edge that was never recorded. It gets no CPU time
// unless that is the weight, so that pprof's usual view shows what was measured.
func (o *Output) Infer(e Inferred) {
	frame := func(address uint64, name string, at Declared, offset int) *profile.Location {
		fn := o.b.function(function{name: name, file: at.File, start: int64(at.Start)})
		return o.b.location(nil, address, []profile.Line{{Function: fn, Line: int64(at.Start + offset)}})
	}
	s := &profile.Sample{
		Location: []*profile.Location{frame(1, e.Callee, e.To, 0), frame(2, e.Caller, e.From, e.Offset)},
		Value:    make([]int64, len(o.Profile.SampleType)),
		Label:    map[string][]string{QualityLabel: {match.Guessed.String()}, InferredLabel: {e.Kind}},
	}
	value, _ := edges.ValueIndex(o.Profile)
	s.Value[value] = e.Weight
	o.Profile.Sample = append(o.Profile.Sample, s)
}
