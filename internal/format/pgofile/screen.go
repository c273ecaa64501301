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

// screen looks a message over before it is decoded. It finds what package profile would report
// obscurely or too late: truncation, concatenation, and content that would exhaust memory.
func screen(data []byte) error {
	memory, seen := int64(len(data)), map[uint64]bool{}
	for len(data) > 0 {
		if isGzip(data) {
			return errConcatenated
		}
		f, rest, err := nextField(data)
		if err != nil {
			return err
		}
		data = rest
		switch f.number {
		case fieldTime, fieldPeriodType, fieldDefaultSampleType:
			if seen[f.number] { // A profile has each of these once.
				return errConcatenated
			}
			seen[f.number] = true
		case fieldSample:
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
			return fmt.Errorf("has so many records that reading it would pass the limit of %d GiB of memory; %s", maxMemory>>30, shrinkAdvice)
		}
	}
	return nil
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
