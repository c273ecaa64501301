package pgofile

import (
	"encoding/binary"
	"iter"
)

// This file reads and writes the fields of protocol buffer messages. What they mean is left to package profile.

// Protocol buffer wire types.
const (
	wireVarint  = 0
	wireFixed64 = 1
	wireBytes   = 2
	wireFixed32 = 5
)

// The key of a field is its number, followed by the bits of its wire type.
const (
	wireTypeBits = 3
	wireTypeMask = 1<<wireTypeBits - 1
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

// Fields of messages Sample and Location.
const (
	fieldSampleStack  = 1
	fieldSampleValue  = 2
	fieldSampleLabel  = 3
	fieldLocationLine = 4
)

// Fields of message Label.
const (
	fieldLabelKey    = 1
	fieldLabelText   = 2
	fieldLabelNumber = 3
	fieldLabelUnit   = 4
)

// fieldSystemName is that field of message Function.
const fieldSystemName = 3

// A field is one field of a message, such as a sample of a profile.
type field struct {
	number      uint64
	body, whole []byte
}

// nextField splits off the first field of a message.
func nextField(data []byte) (f field, rest []byte, err error) {
	key, start := binary.Uvarint(data)
	if start == 0 {
		return field{}, nil, errTruncated
	} else if start < 0 || key>>wireTypeBits == 0 {
		return field{}, nil, errNotProfile
	}
	var size uint64
	switch key & wireTypeMask {
	case wireFixed32:
		size = 4
	case wireFixed64:
		size = 8
	case wireVarint, wireBytes:
		value, n := binary.Uvarint(data[start:])
		switch {
		case n == 0:
			return field{}, nil, errTruncated
		case n < 0:
			return field{}, nil, errNotProfile
		case key&wireTypeMask == wireBytes:
			start, size = start+n, value
		default:
			size = uint64(n)
		}
	default:
		return field{}, nil, errNotProfile
	}
	if size > uint64(len(data)-start) {
		return field{}, nil, errTruncated
	}
	end := start + int(size)
	return field{key >> wireTypeBits, data[start:end], data[:end]}, data[end:], nil
}

// fieldsOf yields the fields of a message, up to the first that is damaged.
func fieldsOf(data []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for len(data) > 0 {
			f, rest, err := nextField(data)
			if err != nil || !yield(f) {
				return
			}
			data = rest
		}
	}
}

// appendNumber appends a field that holds a number.
func appendNumber(message []byte, number, value uint64) []byte {
	message = binary.AppendUvarint(message, number<<wireTypeBits|wireVarint)
	return binary.AppendUvarint(message, value)
}

// appendBytes appends a field that holds a string, a message or packed numbers.
func appendBytes(message []byte, number uint64, body []byte) []byte {
	message = binary.AppendUvarint(message, number<<wireTypeBits|wireBytes)
	message = binary.AppendUvarint(message, uint64(len(body)))
	return append(message, body...)
}

// appendNumbers appends a repeated field. Up to two numbers are shorter if they are not packed.
func appendNumbers[N int64 | uint64](message []byte, number uint64, values []N) []byte {
	if len(values) <= 2 {
		for _, v := range values {
			message = appendNumber(message, number, uint64(v))
		}
		return message
	}
	var packed []byte
	for _, v := range values {
		packed = binary.AppendUvarint(packed, uint64(v))
	}
	return appendBytes(message, number, packed)
}
