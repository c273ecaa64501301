package pgofile

import (
	"bytes"
	"slices"

	"github.com/google/pprof/profile"
)

// The table of strings is padded to a multiple of stringsPerStep before the strings of the labels
// are added. Otherwise each new function would renumber those, and so change every sample.
const stringsPerStep = 256

// marshal returns the message of an arranged profile, whose tables it changes. Package profile
// encodes the tables. The samples are encoded here, so that a stack is encoded once for all its samples.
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

	message := make([]byte, 0, tables.Len()+a.sampleBytes())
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
	labels := newLabelEncoder(firstSystemName + len(systemNames))
	message = a.appendSamples(message, labels)
	return append(message, labels.strings...), nil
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

// sampleBytes returns a size that the encoded samples seldom exceed.
func (a arrangement) sampleBytes() int {
	const perLocation, perSample = 2, 64
	size := 0
	for _, stack := range a.stacks {
		size += len(stack.samples) * (perSample + perLocation*len(stack.locations))
	}
	return size
}

// appendSamples appends the fields for all the samples.
func (a arrangement) appendSamples(message []byte, labels *labelEncoder) []byte {
	var body []byte
	for _, stack := range a.stacks {
		body = appendNumbers(body[:0], fieldSampleStack, stack.locations)
		stackEnd := len(body)
		for _, s := range stack.samples {
			body = appendNumbers(body[:stackEnd], fieldSampleValue, s.Value)
			body = labels.append(body, s)
			message = appendBytes(message, fieldSample, body)
		}
	}
	return message
}
