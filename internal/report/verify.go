package report

import (
	"fmt"

	"github.com/pgorefresh/pgorefresh/internal/verify"
)

// This file shows the result of the verify command.

// How many gains, losses and frames are listed without -v.
const (
	briefChanges = 10
	briefFrames  = 5
)

func (r Result) verifySections(st style) []section {
	v := r.Verify
	if v == nil {
		return nil
	}
	list := []section{{label: "refreshed", text: countWords(v.Refreshed)}}
	baseline := "without PGO"
	if !v.Off {
		list, baseline = []section{{label: "current", text: countWords(v.Current)}, list[0]}, "with the current profile"
	}
	switch {
	case len(v.Gained)+len(v.Lost) > 0:
		list = append(list, changeSection("gains", green, v.Gained, st), changeSection("loses", red, v.Lost, st))
	case v.Off:
		list = append(list, section{label: "compiler", text: "the profile causes no such optimization"})
	default:
		list = append(list, section{label: "compiler", text: "a refresh changes none of them"})
	}
	if v.Size == nil {
		return list
	}
	size := fmt.Sprintf("%d bytes %s, %d refreshed (%+.2f%%)", v.Size.Before, baseline, v.Size.After, percent(v.Size.Growth(), v.Size.Before))
	return append(list, section{label: "size", text: size}, frameSection(v, st))
}

func countWords(c verify.Counts) string {
	return plural(c.Inlinings, "PGO inlining") + " and " + plural(c.Devirtualizations, "devirtualization")
}

func changeSection(label string, c color, changes []verify.Change, st style) section {
	s := section{label: label, color: c, headings: []string{"Weight:", "Kind", "Where", "Call"}, brief: briefChanges}
	for _, x := range changes {
		at := place(x.File, x.Line)
		if st.fullNames {
			at = fmt.Sprintf("%s:%d", x.File, x.Line)
		}
		call := st.name(x.Callee)
		if x.Caller != "" {
			call = st.call(x.Caller, x.Callee)
		}
		s.text = plural(len(changes), "optimization")
		s.add(cells(fmt.Sprint(x.Weight), x.Kind, st.quote(at), call)...)
	}
	return s
}

func frameSection(v *verify.Result, st style) section {
	s := section{label: "frames", text: "none grew", headings: []string{"Growth:", "Bytes before:", "After:", "Function"}, brief: briefFrames}
	if v.FramesUnread {
		s.text = "not compared: only Go executables for amd64 and arm64 can be read"
	}
	for _, f := range v.Frames {
		s.text, s.color = plural(len(v.Frames), "stack frame")+" grew", yellow
		s.add(cells(fmt.Sprintf("%+d", f.Growth()), fmt.Sprint(f.Before), fmt.Sprint(f.After), st.name(f.Function))...)
	}
	return s
}
