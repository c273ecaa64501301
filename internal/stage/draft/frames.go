package draft

import (
	"path"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/oldcode/sampled"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/match"
)

// A stackWriter turns the placed stacks of one build into pprof locations.
//
// Each recorded location gives one location, and added frames become inline
// frames of their callers. The compiler reads only the two leaf-most locations,
// and in this way it sees the same stretch of every stack as before.
type stackWriter struct {
	detail
	builder   *recording.Builder
	hidden    hiding
	functions map[functionKey]*profile.Function
	lines     []profile.Line // scratch space
}

func newStackWriter(b *recording.Builder, kept detail, hidden hiding) *stackWriter {
	return &stackWriter{detail: kept, builder: b, hidden: hidden, functions: map[functionKey]*profile.Function{}}
}

// A writtenStack is a stack as the profile holds it.
type writtenStack struct {
	locations []*profile.Location          // the leaf first
	placed    [edges.Window][]match.Placed // the frames of the locations that the compiler reads
	ceiling   match.Quality                // see [recording.Ceiling]
}

// walk visits each edge that the compiler reads, with its quality.
func (s writtenStack) walk(visit func(edges.Edge, match.Quality)) {
	sample := &profile.Sample{Location: s.locations}
	edges.Walk(sample, func(caller, callee edges.Frame) {
		frames := s.placed[caller.Location]
		quality := frames[len(frames)-1-max(caller.Line, 0)].Quality
		if quality != match.Unchecked {
			quality = min(quality, s.ceiling)
		}
		visit(edges.At(sample, caller, callee), quality)
	})
}

// mark sums up the qualities of the stack's edges.
func (s writtenStack) mark(hidden hiding) recording.Mark {
	m := recording.Mark{Quality: s.ceiling}
	s.walk(func(e edges.Edge, quality match.Quality) {
		m.Withheld = m.Withheld.With(hidden.reason(e))
		m.Unchecked = m.Unchecked || quality == match.Unchecked
		m.Quality = min(m.Quality, quality)
	})
	return m
}

// write writes up to limit locations of a stack, from the leaf. The result refers
// to the stack's frames.
func (w *stackWriter) write(stack carry.Stack, limit int) writtenStack {
	recorded := stack.Sample.Location[:min(limit, len(stack.Sample.Location))]
	out := writtenStack{locations: make([]*profile.Location, 0, len(recorded)), ceiling: recording.Ceiling(stack.Sample)}
	// Locations start at the leaf and frames at the root, so the frames are taken from the end. In each round,
	// stack.Recorded[first] is the location's outermost frame, and stack.Placed[begin:end] is what its frames have become.
	first, end := len(stack.Recorded), len(stack.Placed)
	for i, loc := range recorded {
		if w.compact && i >= edges.Window && !stack.Placed[end].Contextual {
			break
		}
		first -= sampled.Depth(loc)
		begin := end
		for begin > 0 && stack.Placed[begin-1].From >= first {
			begin--
		}
		placed := stack.Placed[begin:end]
		if i < edges.Window {
			out.placed[i] = placed
		}
		out.locations = append(out.locations, w.location(stack, placed, first, out.locations))
		end = begin
	}
	return out
}

// location writes the location that follows those that are done. It has the given
// placed frames, and first is the index of its outermost recorded frame.
func (w *stackWriter) location(stack carry.Stack, placed []match.Placed, first int, done []*profile.Location) *profile.Location {
	index := len(done)
	loc := stack.Sample.Location[index]
	mapping, recordedAddress := loc.Mapping, loc.Address
	if w.compact {
		mapping, recordedAddress = nil, compactAddress(stack.Sample.Location, index)
	}
	if len(loc.Line) == 0 {
		return w.builder.Location(mapping, recordedAddress, nil)
	}
	address := recordedAddress
	w.lines = w.lines[:0]
	for k, p := range slices.Backward(placed) {
		was := loc.Line[len(loc.Line)-1-(p.From-first)]
		isLeaf := index == 0 && k == len(placed)-1
		if isLeaf && w.compact && !w.leafLines && !leafRecurs(stack) {
			was.Line = 0
		}
		key := functionKey{was: was.Function, name: p.Name, added: p.Added, parked: p.Quality == match.Unmatched}
		key.withheld = !isLeaf && !key.parked && w.hidden.sites[edges.Site{Caller: p.Name, Offset: p.Offset}] != ""
		// A frame is folded if its callee has since been inlined into it by hand. It must stay for the next refresh,
		// so it is written as a copy of the callee's frame. The compiler reads no edge between two equal frames.
		switch {
		case p.Folded && len(w.lines) > 0:
			key.repeats = w.lines[len(w.lines)-1]
		case p.Folded:
			callee := done[index-1]
			key.repeats, address = callee.Line[len(callee.Line)-1], callee.Address
			key.readdressed, key.address = true, recordedAddress
		}
		w.lines = append(w.lines, w.line(key, p, stack.Recorded[p.From], was.Line, isLeaf))
	}
	return w.builder.Location(mapping, address, w.lines)
}

// compactAddress returns a small address for the location with the given index.
// The compiler uses addresses only to tell whether two adjacent frames are equal, so that is all that is kept.
func compactAddress(locations []*profile.Location, index int) uint64 {
	address := uint64(1)
	for i := range index {
		if locations[i].Address != locations[i+1].Address {
			address++
		}
	}
	return address
}

// leafRecurs reports whether the leaf's function has another frame among those
// that the compiler reads. Its line may then be all that tells the two apart.
func leafRecurs(stack carry.Stack) bool {
	read := 0
	for _, loc := range stack.Sample.Location[:min(edges.Window, len(stack.Sample.Location))] {
		read += sampled.Depth(loc)
	}
	leaf := len(stack.Recorded) - 1
	return slices.ContainsFunc(stack.Recorded[leaf+1-read:leaf], func(f match.Frame) bool { return f.Func == stack.Recorded[leaf].Func })
}

// A functionKey holds all that decides the function of a written frame.
type functionKey struct {
	was           *profile.Function
	name          string
	added, parked bool
	withheld      bool

	repeats     profile.Line // the callee's frame, if this one is folded
	readdressed bool         // its location has taken on the callee's address
	address     uint64       // the address that it had
}

// line writes a frame that was recorded at wasLine. If that is 0, or is not a line of the
// frame's function, the frame gets a line only if its call was placed by the callee's name.
func (w *stackWriter) line(key functionKey, p match.Placed, recorded match.Frame, wasLine int64, isLeaf bool) profile.Line {
	placedByName := !isLeaf && p.Quality != match.Unchecked
	lacksLine := (wasLine == 0 || recorded.Line == 0) && !placedByName
	fn := w.functions[key]
	if fn == nil {
		fn = w.function(key, p, recorded)
		w.functions[key] = fn
	}
	l := profile.Line{Function: fn, Line: fn.StartLine + int64(p.Offset)}
	switch {
	case key.repeats.Function != nil:
		l.Line = key.repeats.Line
	case key.parked || (lacksLine && !p.Added):
		l.Line = 0
	case key.withheld:
		l.Line -= recording.WithheldShift
	}
	sameOffset := l.Line != 0 && l.Line-fn.StartLine == wasLine-key.was.StartLine
	switch {
	case p.Added:
	case wasLine == 0 && l.Line != 0:
		l.Column = recording.NoLineColumn
	case !sameOffset:
		l.Column = wasLine
	}
	return l
}

func (w *stackWriter) function(key functionKey, p match.Placed, recorded match.Frame) *profile.Function {
	origin := recording.Origin{
		Function: recording.Function{Name: recordedName(key.was, recorded), File: key.was.Filename, Start: key.was.StartLine},
		Added:    key.added,
		Folded:   key.readdressed,
		Address:  key.address,
	}
	fn := recording.Function{Name: p.Name, File: origin.File, Start: int64(recorded.Func.Start)}
	if f := p.Func; f != nil && !f.External {
		// A function that has moved gets today's file name, for pprof. The compiler does not read that,
		// and the recorded name must be stored anyway, so a compact profile keeps only the recorded one.
		moved := key.added || !samePlace(recorded.Func.File, f.File) || linkname.Package(p.Name) != linkname.Package(recorded.Name)
		if moved && !w.compact {
			fn.File = f.File
		}
		// A parked frame is written at line 0, so its offset is minus its start line. It keeps the recorded
		// start line, or every edit above the function would change its edge and recompile the program.
		followed := !key.parked && p.Quality != match.Unchecked
		if key.added || followed || fn.Start == 0 {
			fn.Start = int64(f.Start)
		}
	}
	fn.Name = w.hidden.name(fn.Name)
	if key.withheld {
		fn.Start += recording.WithheldShift
	}
	if callee := key.repeats.Function; callee != nil {
		fn.Name, fn.Start = callee.Name, callee.StartLine
	}
	return w.builder.Function(fn, origin)
}

// recordedName returns the name that a frame was recorded with, including any [linkname.BarredPrefix].
func recordedName(was *profile.Function, frame match.Frame) string {
	if strings.HasPrefix(was.Name, linkname.BarredPrefix) {
		return was.Name
	}
	return frame.Name
}

// samePlace reports whether a recorded path still leads to today's file. It is
// then kept, since it is the one that the user's pprof is set up to find.
func samePlace(recorded, file string) bool {
	_, was := recording.CutVersion(recorded)
	_, is := recording.CutVersion(file)
	return path.Base(recorded) == path.Base(file) && (is == "" || was == "" || was == is)
}
