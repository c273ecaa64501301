package pgofile

import (
	"errors"
	"fmt"
)

// Roughly the bytes that package profile allocates in decoding.
const (
	recordCost = 144 // a sample, location, function or mapping
	labelCost  = 256 // an entry and its share of a map
	lineCost   = 32
	numberCost = 16 // a frame, value, comment or string header
)

var errNotProfile = errors.New("is not a pprof profile; " + recordAdvice)

// survey walks the wire format without allocating. It finds what the decoder
// would report obscurely or too late: truncation, concatenation, and content
// that would exhaust memory. It returns the number of samples.
func survey(data []byte) (samples int, err error) {
	var (
		memory = int64(len(data))
		seen   [fieldDefaultSampleType + 1]bool
	)
	for len(data) > 0 {
		if isGzip(data) {
			return 0, errConcatenated
		}
		f, rest, err := nextField(data)
		if err != nil {
			return 0, err
		}
		data = rest
		switch f.number {
		case fieldTime, fieldPeriodType, fieldDefaultSampleType:
			if seen[f.number] {
				return 0, errConcatenated
			}
			seen[f.number] = true
		case fieldSample:
			samples++
			memory += messageCost(f.body, fieldSampleLabel, labelCost)
		case fieldLocation:
			memory += messageCost(f.body, fieldLocationLine, lineCost)
		case fieldString:
			memory += numberCost
		case fieldComment:
			memory += numbersCost(f.body)
		default:
			memory += recordCost
		}
		if memory > maxMemory {
			return 0, fmt.Errorf("has so many records that reading it would pass the limit of %d GiB of memory; %s", maxMemory>>30, shrinkAdvice)
		}
	}
	return samples, nil
}

// messageCost estimates the memory for a message that holds numbers and, in
// field nested, messages that take nestedCost each.
func messageCost(data []byte, nested uint64, nestedCost int64) int64 {
	cost := int64(recordCost)
	for f := range fieldsOf(data) {
		if f.number == nested {
			cost += nestedCost
		} else {
			cost += numbersCost(f.body)
		}
	}
	return cost
}

// numbersCost estimates the memory for a run of varints.
func numbersCost(packed []byte) int64 {
	var cost int64
	for _, b := range packed {
		if b < 0x80 {
			cost += numberCost
		}
	}
	return cost
}
