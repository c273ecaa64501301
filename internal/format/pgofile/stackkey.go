package pgofile

import (
	"encoding/binary"

	"github.com/google/pprof/profile"
)

// AppendStackKey appends bytes that tell the stack of s from all the others of its profile,
// whose locations must have distinct IDs. They have no terminator, so they must end the key.
func AppendStackKey(key []byte, s *profile.Sample) []byte {
	for _, loc := range s.Location {
		key = binary.AppendUvarint(key, loc.ID)
	}
	return key
}
