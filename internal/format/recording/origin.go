package recording

import (
	"strconv"
	"strings"

	"github.com/google/pprof/profile"
)

// An Origin says what a function of a refreshed profile was recorded as. It is
// kept in Function.SystemName, which neither the compiler nor pprof's views
// read. The recorded line is kept in Line.Column, where its offset has changed.
type Origin struct {
	Function

	// Added says that the frame was not recorded at all.
	Added bool

	// Folded says that the frame's callee has been inlined into it by hand. The
	// frame then takes on its callee's address, so that the two give no edge,
	// and Address is the one that it had.
	Folded  bool
	Address uint64
}

// NoLineColumn is the Line.Column of a frame that has a line, but was recorded without one.
const NoLineColumn = -1

// The text of an origin is the prefix and four fields, separated by tabs.
const (
	originPrefix = "pgorefresh\t"
	addedMark    = "+" // stands for all the fields of a frame that was added
	changedMark  = "=" // comes before a name or a file, since an empty field means "unchanged"
)

const (
	startField = iota
	addressField
	nameField
	fileField
	originFields
)

// encode returns the system name for f, leaving out what did not change.
func (o Origin) encode(f Function) string {
	if o.Added {
		return originPrefix + addedMark
	}
	if o.Function == f && !o.Folded {
		return ""
	}
	var fields [originFields]string
	fields[startField] = strconv.FormatInt(o.Start, 10)
	if o.Folded {
		fields[addressField] = strconv.FormatUint(o.Address, 16)
	}
	if o.Name != f.Name {
		fields[nameField] = changedMark + o.Name
	}
	if o.File != f.File {
		fields[fileField] = changedMark + o.File
	}
	return originPrefix + strings.TrimRight(strings.Join(fields[:], "\t"), "\t")
}

func decodeOrigin(fn *profile.Function) Origin {
	o := Origin{Function: Function{Name: fn.Name, File: fn.Filename, Start: fn.StartLine}}
	text, ok := strings.CutPrefix(fn.SystemName, originPrefix)
	if !ok {
		return o
	}
	var fields [originFields]string
	copy(fields[:], strings.SplitN(text, "\t", originFields))
	o.Added = text == addedMark
	if start, err := strconv.ParseInt(fields[startField], 10, 64); err == nil {
		o.Start = start
	}
	if address, err := strconv.ParseUint(fields[addressField], 16, 64); err == nil {
		o.Folded, o.Address = true, address
	}
	if name, ok := strings.CutPrefix(fields[nameField], changedMark); ok {
		o.Name = name
	}
	if file, ok := strings.CutPrefix(fields[fileField], changedMark); ok {
		o.File = file
	}
	return o
}

// restoreLocation returns the builder's copy of a refreshed profile's location,
// with the address and the lines that it was recorded with.
func (b *Builder) restoreLocation(loc *profile.Location) *profile.Location {
	address := loc.Address
	var lines []profile.Line
	for _, l := range loc.Line {
		o := decodeOrigin(l.Function)
		if o.Added {
			continue
		}
		if o.Folded {
			address = o.Address
		}
		lines = append(lines, profile.Line{Function: b.Unchanged(o.Function), Line: recordedLine(l, o)})
	}
	return b.Location(loc.Mapping, address, lines)
}

// recordedLine returns the line that a frame with the origin o was recorded at.
func recordedLine(l profile.Line, o Origin) int64 {
	switch {
	case l.Column == NoLineColumn:
		return 0
	case l.Column == 0 && l.Line != 0:
		return l.Line - l.Function.StartLine + o.Start
	}
	return l.Column
}
