package pgofile

import (
	"bytes"
	"maps"
	"slices"

	"github.com/google/pprof/profile"
)

// The table of strings is padded to a multiple of stringsPerStep before the strings of the labels
// are added. Otherwise each new function would renumber those, and so change every sample.
const stringsPerStep = 256

// marshal returns the message of an arranged profile, whose tables it changes. Package profile
// encodes the tables. The samples are encoded here, since that package puts the strings of their
// labels first in the table, where a new label would renumber the name of every function.
func marshal(a arrangement) ([]byte, error) {
	systemNames := takeSystemNames(a.tables)
	var tables bytes.Buffer
	if err := a.tables.WriteUncompressed(&tables); err != nil {
		return nil, err
	}
	firstSystemName := 0
	for f := range fieldsOf(tables.Bytes()) {
		if f.number == fieldString {
			firstSystemName++
		}
	}

	var message []byte
	functions := 0
	for f := range fieldsOf(tables.Bytes()) {
		if f.number != fieldFunction || systemNames == nil {
			message = append(message, f.whole...)
			continue
		}
		body := f.body
		if systemNames[functions] != "" {
			body = appendNumber(slices.Clip(body), fieldSystemName, uint64(firstSystemName+functions))
		}
		message = appendBytes(message, fieldFunction, body)
		functions++
	}
	for (firstSystemName+len(systemNames))%stringsPerStep != 0 {
		systemNames = append(systemNames, "")
	}
	for _, name := range systemNames {
		message = appendBytes(message, fieldString, []byte(name))
	}
	return appendSamples(message, a.stacks, firstSystemName+len(systemNames)), nil
}

// takeSystemNames removes the system names that are not the functions' names, and returns one for
// each function, or nil if all are empty. Package profile would put them among the other strings, so that
// a new one renumbered most of those. Here each function has a place for one at the end of the table.
func takeSystemNames(p *profile.Profile) []string {
	names := make([]string, len(p.Function))
	for i, f := range p.Function {
		if f.SystemName != f.Name {
			names[i], f.SystemName = f.SystemName, ""
		}
	}
	if !slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
		return nil
	}
	return names
}

// appendSamples appends the samples to a message whose table has the given number of strings,
// and then the strings of their labels. Text labels come before numeric ones, and both are sorted by key.
func appendSamples(message []byte, stacks []*stack, tableSize int) []byte {
	var added, sample, label []byte
	indexes := map[string]uint64{"": 0} // Every table starts with the empty string.
	appendString := func(to []byte, number uint64, text string) []byte {
		if _, known := indexes[text]; !known {
			indexes[text] = uint64(tableSize)
			tableSize++
			added = appendBytes(added, fieldString, []byte(text))
		}
		return appendNumber(to, number, indexes[text])
	}
	for _, stack := range stacks {
		locations := appendNumbers(nil, fieldSampleStack, stack.locations)
		for _, s := range stack.samples {
			sample = appendNumbers(append(sample[:0], locations...), fieldSampleValue, s.Value)
			for _, key := range slices.Sorted(maps.Keys(s.Label)) {
				for _, text := range s.Label[key] {
					label = appendString(appendString(label[:0], fieldLabelKey, key), fieldLabelText, text)
					sample = appendBytes(sample, fieldSampleLabel, label)
				}
			}
			for _, key := range slices.Sorted(maps.Keys(s.NumLabel)) {
				for i, number := range s.NumLabel[key] {
					label = appendNumber(appendString(label[:0], fieldLabelKey, key), fieldLabelNumber, uint64(number))
					if units := s.NumUnit[key]; i < len(units) {
						label = appendString(label, fieldLabelUnit, units[i])
					}
					sample = appendBytes(sample, fieldSampleLabel, label)
				}
			}
			message = appendBytes(message, fieldSample, sample)
		}
	}
	return append(message, added...)
}
