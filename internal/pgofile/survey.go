package pgofile

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// Protocol buffer wire types.
const (
	wireVarint  = 0
	wireFixed64 = 1
	wireBytes   = 2
	wireFixed32 = 5
)

// Fields of message Profile in profile.proto.
const (
	fieldSample            = 2
	fieldLocation          = 4
	fieldFunction          = 5
	fieldString            = 6
	fieldTime              = 9
	fieldPeriodType        = 11
	fieldComment           = 13
	fieldDefaultSampleType = 14
)

// Fields of messages Sample and Location that repeat a message.
const (
	fieldSampleLabel  = 3
	fieldLocationLine = 4
)

// fieldSystemName is that field of message Function.
const fieldSystemName = 3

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
// that would exhaust memory.
func survey(data []byte) error {
	var (
		memory = int64(len(data))
		seen   [fieldDefaultSampleType + 1]bool
	)
	for len(data) > 0 {
		if isGzip(data) {
			return errConcatenated
		}
		field, body, rest, err := nextField(data)
		if err != nil {
			return err
		}
		data = rest
		switch field {
		case fieldTime, fieldPeriodType, fieldDefaultSampleType:
			if seen[field] {
				return errConcatenated
			}
			seen[field] = true
		case fieldSample:
			memory += messageCost(body, fieldSampleLabel, labelCost)
		case fieldLocation:
			memory += messageCost(body, fieldLocationLine, lineCost)
		case fieldString:
			memory += numberCost
		case fieldComment:
			memory += numbersCost(body)
		default:
			memory += recordCost
		}
		if memory > MaxMemory {
			return fmt.Errorf("has so many records that reading it would pass the limit of %d GiB of memory; %s", MaxMemory>>30, shrinkAdvice)
		}
	}
	return nil
}

// messageCost estimates the memory for a message that holds numbers and, in
// field nested, messages that take nestedCost each.
func messageCost(data []byte, nested uint64, nestedCost int64) int64 {
	cost := int64(recordCost)
	for len(data) > 0 {
		field, body, rest, err := nextField(data)
		if err != nil {
			break // the decoder stops here too
		}
		if field == nested {
			cost += nestedCost
		} else {
			cost += numbersCost(body)
		}
		data = rest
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

// nextField splits off the first field of a message.
func nextField(data []byte) (field uint64, body, rest []byte, err error) {
	key, n := binary.Uvarint(data)
	if n == 0 {
		return 0, nil, nil, errTruncated
	} else if n < 0 || key>>3 == 0 {
		return 0, nil, nil, errNotProfile
	}
	data = data[n:]
	var size uint64
	switch key & 7 {
	case wireFixed32:
		size = 4
	case wireFixed64:
		size = 8
	case wireVarint, wireBytes:
		if size, n = binary.Uvarint(data); n == 0 {
			return 0, nil, nil, errTruncated
		} else if n < 0 {
			return 0, nil, nil, errNotProfile
		}
		if key&7 == wireBytes {
			data = data[n:]
		} else {
			size = uint64(n)
		}
	default:
		return 0, nil, nil, errNotProfile
	}
	if size > uint64(len(data)) {
		return 0, nil, nil, errTruncated
	}
	return key >> 3, data[:size], data[size:], nil
}
