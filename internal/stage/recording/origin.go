package recording

import (
	"strconv"
	"strings"

	"github.com/google/pprof/profile"
)

// An origin says what a function of a refreshed profile was recorded as. It
// is kept in Function.SystemName, which neither the compiler nor pprof's views
// read. The recorded line is kept in Line.Column, where its offset changed.
type origin struct {
	added      bool // the frame was not recorded
	name, file string
	start      int64

	// A frame that stands for a call inlined by hand takes on its callee's
	// address, so that the two give no edge. This is the one that it had.
	folded  bool
	address uint64
}

const originPrefix = "pgorefresh\t"

// encode returns the SystemName for fn, leaving out what did not change.
func (o origin) encode(fn *profile.Function) string {
	if o.added {
		return originPrefix + "+"
	}
	fields := []string{strconv.FormatInt(o.start, 10), "", "", ""}
	if o.folded {
		fields[1] = strconv.FormatUint(o.address, 16)
	}
	if o.name != fn.Name {
		fields[2] = "=" + o.name
	}
	if o.file != fn.Filename {
		fields[3] = "=" + o.file
	}
	text := strings.TrimRight(strings.Join(fields, "\t"), "\t")
	if text == strconv.FormatInt(fn.StartLine, 10) {
		return ""
	}
	return originPrefix + text
}

func decodeOrigin(fn *profile.Function) origin {
	o := origin{name: fn.Name, file: fn.Filename, start: fn.StartLine}
	text, ok := strings.CutPrefix(fn.SystemName, originPrefix)
	if !ok {
		return o
	}
	fields := append(strings.SplitN(text, "\t", 4), "", "", "")
	o.added = text == "+"
	if start, err := strconv.ParseInt(fields[0], 10, 64); err == nil {
		o.start = start
	}
	if address, err := strconv.ParseUint(fields[1], 16, 64); err == nil {
		o.folded, o.address = true, address
	}
	if name, ok := strings.CutPrefix(fields[2], "="); ok {
		o.name = name
	}
	if file, ok := strings.CutPrefix(fields[3], "="); ok {
		o.file = file
	}
	return o
}

// restore returns the address and lines that loc was recorded with, the
// functions being b's.
func restore(loc *profile.Location, b *builder) (uint64, []profile.Line) {
	address := loc.Address
	var lines []profile.Line
	for _, l := range loc.Line {
		o := decodeOrigin(l.Function)
		if o.added {
			continue
		}
		if o.folded {
			address = o.address
		}
		line := l.Column
		if line == 0 && l.Line != 0 {
			line = l.Line - l.Function.StartLine + o.start
		}
		lines = append(lines, profile.Line{Function: b.function(function{name: o.name, file: o.file, start: o.start}), Line: line})
	}
	return address, lines
}
