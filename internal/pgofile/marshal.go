package pgofile

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/google/pprof/profile"
)

// A field is one field of message Profile, such as a sample or a string.
type field struct {
	number      uint64
	body, whole []byte
}

func bytesField(number uint64, body []byte) field {
	whole := binary.AppendUvarint(binary.AppendUvarint(nil, number<<3|wireBytes), uint64(len(body)))
	return field{number, body, append(whole, body...)}
}

// marshal returns the fields of a profile, which it changes. Package profile would put
// each system name among the other strings, so that a new one renumbered most of those.
// Here every function has a place of its own for one, at the end of the table of strings.
func marshal(p *profile.Profile) ([]field, error) {
	systemNames := make([]string, len(p.Function))
	for i, f := range p.Function {
		if f.SystemName != f.Name {
			systemNames[i], f.SystemName = f.SystemName, ""
		}
	}
	var buf bytes.Buffer
	if err := p.WriteUncompressed(&buf); err != nil {
		return nil, err
	}
	var fields []field
	var functions []int // their indexes in fields
	stringCount := 0
	for data := buf.Bytes(); len(data) > 0; {
		number, body, rest, err := nextField(data)
		if err != nil {
			return nil, err
		}
		switch number {
		case fieldString:
			stringCount++
		case fieldFunction:
			functions = append(functions, len(fields))
		}
		fields, data = append(fields, field{number, body, data[:len(data)-len(rest)]}), rest
	}

	if !slices.ContainsFunc(systemNames, func(name string) bool { return name != "" }) {
		return fields, nil
	}
	for i, name := range systemNames {
		fields = append(fields, bytesField(fieldString, []byte(name)))
		if name != "" {
			body := append(slices.Clip(fields[functions[i]].body), fieldSystemName<<3|wireVarint)
			fields[functions[i]] = bytesField(fieldFunction, binary.AppendUvarint(body, uint64(stringCount+i)))
		}
	}
	return fields, nil
}
