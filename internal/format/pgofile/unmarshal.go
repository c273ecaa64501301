package pgofile

import (
	"github.com/google/pprof/profile"
)

// This file decodes a profile so that its samples share what they have in common. A profile with
// a label for each request can have a million samples, but only thousands of stacks.
//
// Each sample is cut into three pieces: its stack, its values and its labels. Package profile
// decodes each distinct piece as if it were a whole sample, and the real samples are then put
// together from the results.

// A sampleRef holds the indexes of the pieces that make up a sample.
type sampleRef struct{ stack, values, labels int32 }

// A reduction builds the message that package profile decodes. That is the given one, with
// the distinct pieces in place of the samples.
type reduction struct {
	message []byte
	pieces  int32               // how many the message has
	indexes Memo[string, int32] // of the pieces, by their bytes
	samples []sampleRef

	stack, values, labels []byte // scratch space
}

// unmarshal decodes a message of the given number of samples, with or without their labels.
func unmarshal(data []byte, samples int, mode labelMode) (*profile.Profile, error) {
	r := reduction{indexes: Memo[string, int32]{}, samples: make([]sampleRef, 0, samples)}
	for len(data) > 0 {
		f, rest, err := nextField(data)
		if err != nil {
			return nil, err
		}
		data = rest
		if f.number != fieldSample || f.wireType() != wireBytes {
			r.message = append(r.message, f.whole...)
		} else if err := r.addSample(f.body, mode); err != nil {
			return nil, err
		}
	}
	p, err := profile.ParseUncompressed(r.message)
	if err != nil {
		return nil, err
	}

	pieces, all := p.Sample, make([]profile.Sample, len(r.samples))
	p.Sample = make([]*profile.Sample, len(all))
	for i, ref := range r.samples {
		s, labels := &all[i], pieces[ref.labels]
		s.Location, s.Value = pieces[ref.stack].Location, pieces[ref.values].Value
		s.Label, s.NumLabel, s.NumUnit = labels.Label, labels.NumLabel, labels.NumUnit
		p.Sample[i] = s
	}
	return p, nil
}

func (r *reduction) addSample(data []byte, mode labelMode) error {
	r.stack, r.values, r.labels = r.stack[:0], r.values[:0], r.labels[:0]
	for len(data) > 0 {
		f, rest, err := nextField(data)
		if err != nil {
			return err
		}
		data = rest
		switch {
		case f.number == fieldSampleStack:
			r.stack = append(r.stack, f.whole...)
		case f.number == fieldSampleValue:
			r.values = append(r.values, f.whole...)
		case f.number == fieldSampleLabel && mode == keepLabels:
			r.labels = append(r.labels, f.whole...)
		}
	}
	r.samples = append(r.samples, sampleRef{r.indexOf(r.stack), r.indexOf(r.values), r.indexOf(r.labels)})
	return nil
}

// indexOf returns the index of a piece among the samples of the message. It adds the piece if it is new.
func (r *reduction) indexOf(piece []byte) int32 {
	index, known := r.indexes[string(piece)]
	if !known {
		index = r.pieces
		r.pieces++
		r.indexes.Remember(string(piece), index)
		r.message = appendBytes(r.message, fieldSample, piece)
	}
	return index
}
