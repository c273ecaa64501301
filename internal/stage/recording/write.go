package recording

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/match"
)

// WriteOptions say how to write a recording.
type WriteOptions struct {
	// Carry moves one stack to today's code.
	Carry func([]match.Frame) []match.Placed

	// Shares returns the proportions in which a duplicated call's weight goes to
	// its Offset and to each of Also.
	Shares func(match.Placed) []int64

	// Compact keeps only what the compiler and the next refresh read: the two
	// leaf-most Locations, and those above that decide a name below. The line of
	// the leaf is kept only with LeafLines.
	Compact, LeafLines bool
}

// An Output is a refreshed profile.
type Output struct {
	Profile *profile.Profile
	Edges   map[edges.Edge]*ByQuality // the measured ones
	b       *builder
}

// Write carries every sample to today's code. Each recorded Location gives one
// Location, and added frames become inline frames of their callers, so the
// compiler sees the same stretch of every stack as before.
func (r *Recording) Write(opts WriteOptions) *Output {
	w := &writer{
		Recording: r, WriteOptions: opts, barred: r.Barred(),
		out:       &Output{Edges: map[edges.Edge]*ByQuality{}, b: newBuilder(r.Profile, !opts.Compact)},
		functions: map[functionKey]*profile.Function{}, divided: map[division][]int64{}, labels: map[labelKey]map[string][]string{},
	}
	w.out.Profile = w.out.b.Profile
	for stack, placed := range r.Carried(opts.Carry) {
		w.stack(stack, placed)
	}
	if opts.Compact { // like names side by side compress better
		slices.SortStableFunc(w.out.Profile.Function, func(a, b *profile.Function) int { return strings.Compare(a.Name, b.Name) })
	}
	return w.out
}

type writer struct {
	*Recording
	WriteOptions
	out       *Output
	barred    map[string]bool
	functions map[functionKey]*profile.Function
	labels    map[labelKey]map[string][]string // shared by the samples that have no others
	divided   map[division][]int64             // the weight that each place of a duplicated call has got so far
	lines     []profile.Line
}

type division struct {
	name   string
	offset int
}

func (w *writer) stack(stack Stack, placed []match.Placed) {
	// Only one call of a stack is divided: the nearest to the leaf.
	at := len(placed) - 1
	for at >= 0 && placed[at].Also == nil {
		at--
	}
	if at < 0 || w.Shares == nil || stack.Weight <= 0 {
		w.sample(stack, placed, stack.Sample.Value)
		return
	}
	call, placed := placed[at], slices.Clone(placed)
	parts := w.divide(call, stack.Weight)
	values := make([][]int64, len(parts))
	for _, v := range stack.Sample.Value {
		for i, part := range count.Split(v, parts) {
			values[i] = append(values[i], part)
		}
	}
	for i, offset := range append([]int{call.Offset}, call.Also...) {
		if values[i][w.value] = parts[i]; parts[i] > 0 {
			placed[at].Offset = offset
			for k := at - 1; k >= 0 && placed[k].Folded; k-- {
				placed[k].Offset = offset
			}
			w.sample(stack, placed, values[i])
		}
	}
}

// divide shares out a sample's weight so that the running totals keep to the
// proportions, which samples of weight 1 could not do one by one.
func (w *writer) divide(call match.Placed, weight int64) []int64 {
	key, shares := division{call.Name, call.Offset}, w.Shares(call)
	got := w.divided[key]
	if len(got) != len(shares) {
		got = make([]int64, len(shares))
		w.divided[key] = got
	}
	total := weight
	for _, n := range got {
		total = count.Add(total, n)
	}
	parts := count.Split(total, shares)
	for i := range parts {
		parts[i] = min(weight, max(0, parts[i]-got[i]))
		weight -= parts[i]
		got[i] += parts[i]
	}
	return parts
}

func (w *writer) sample(stack Stack, placed []match.Placed, values []int64) {
	recorded := stack.Sample
	s := &profile.Sample{Value: slices.Clone(values), Location: make([]*profile.Location, 0, len(recorded.Location))}
	var window [2][]match.Placed
	end, first := len(placed), len(stack.Frames)
	for i, loc := range recorded.Location {
		if w.Compact && i >= len(window) && !placed[end].Contextual {
			break
		}
		first -= len(w.frames[loc])
		begin := end
		for begin > 0 && placed[begin-1].From >= first {
			begin--
		}
		if i < len(window) {
			window[i] = placed[begin:end]
		}
		s.Location = append(s.Location, w.location(stack, i, placed[begin:end], first, s.Location))
		end = begin
	}

	key := labelKey{quality: match.Precise}
	if inherited := recorded.Label[inheritedLabel]; inherited != nil && key.quality.UnmarshalText([]byte(inherited[0])) != nil {
		key.quality = match.Guessed
	}
	ceiling := min(key.quality, match.Precise)
	edges.Walk(s, func(caller, callee edges.Frame) {
		frames := window[caller.Location]
		quality := frames[len(frames)-1-max(caller.Line, 0)].Quality
		if quality == match.Unchecked {
			key.unchecked = true
		} else {
			quality = min(quality, ceiling)
		}
		key.quality = min(key.quality, quality)
		if values[w.value] == 0 {
			return
		}
		e := edges.At(s, caller, callee)
		if w.out.Edges[e] == nil {
			w.out.Edges[e] = new(ByQuality)
		}
		w.out.Edges[e][quality] = count.Add(w.out.Edges[e][quality], values[w.value])
	})
	s.Label = w.label(key, recorded)
	if w.Compact {
		w.out.b.merge(s)
		return
	}
	s.NumLabel, s.NumUnit = recorded.NumLabel, recorded.NumUnit
	w.out.Profile.Sample = append(w.out.Profile.Sample, s)
}

type labelKey struct {
	quality   match.Quality
	unchecked bool
}

func (w *writer) label(key labelKey, recorded *profile.Sample) map[string][]string {
	labels := w.labels[key]
	if labels == nil {
		labels = map[string][]string{QualityLabel: {key.quality.String()}}
		if key.unchecked {
			labels[uncheckedLabel] = []string{"true"}
		}
		w.labels[key] = labels
	}
	if len(recorded.Label) == 0 {
		return labels
	}
	labels = maps.Clone(labels)
	for name, values := range recorded.Label {
		if !w.Compact || name == inheritedLabel {
			labels[name] = values
		}
	}
	return labels
}

// location writes the i'th Location of a stack, whose outermost frame has the
// index first. Those nearer the leaf are done.
func (w *writer) location(stack Stack, i int, placed []match.Placed, first int, done []*profile.Location) *profile.Location {
	loc := stack.Sample.Location[i]
	mapping, recorded := loc.Mapping, loc.Address
	if w.Compact {
		// All that matters of an address is whether its neighbour has the same.
		mapping, recorded = nil, 1
		for k := range i {
			if stack.Sample.Location[k].Address != stack.Sample.Location[k+1].Address {
				recorded++
			}
		}
	}
	address := recorded
	w.lines = w.lines[:0]
	for k, p := range slices.Backward(placed) {
		if len(loc.Line) == 0 {
			break
		}
		was := loc.Line[len(loc.Line)-1-(p.From-first)]
		key := functionKey{was: was.Function, name: p.Name, added: p.Added, parked: p.Quality == match.Unmatched}
		if w.Compact && !w.LeafLines && i == 0 && k == len(placed)-1 && !w.recursive(stack) {
			was.Line = 0
		}
		if p.Folded {
			callee := w.lines
			if len(callee) == 0 {
				callee, address, key.folded, key.address = done[i-1].Line, done[i-1].Address, true, recorded
			}
			key.like = callee[len(callee)-1]
		}
		w.lines = append(w.lines, w.line(key, p, stack.Frames[p.From], was))
	}
	return w.out.b.location(mapping, address, w.lines)
}

// recursive reports whether the leaf's line may be what tells it from another frame.
func (w *writer) recursive(stack Stack) bool {
	frames := stack.Frames
	leaf := frames[len(frames)-1].Func
	near := 0
	for _, loc := range stack.Sample.Location[:min(2, len(stack.Sample.Location))] {
		near += len(w.frames[loc])
	}
	return slices.ContainsFunc(frames[len(frames)-near:len(frames)-1], func(f match.Frame) bool { return f.Func == leaf })
}

type functionKey struct {
	was           *profile.Function
	name          string
	added, parked bool
	folded        bool
	address       uint64
	like          profile.Line // the frame that a folded one repeats
}

func (w *writer) line(key functionKey, p match.Placed, frame match.Frame, was profile.Line) profile.Line {
	fn := w.functions[key]
	if fn == nil {
		fn = w.function(key, p, frame)
		w.functions[key] = fn
	}
	l := profile.Line{Function: fn, Line: fn.StartLine + int64(p.Offset)}
	if key.like.Function != nil {
		l.Line = key.like.Line
	} else if key.parked || was.Line == 0 && !p.Added {
		l.Line = 0
	}
	if !p.Added && (l.Line == 0 || l.Line-fn.StartLine != was.Line-was.Function.StartLine) {
		l.Column = was.Line
	}
	return l
}

func (w *writer) function(key functionKey, p match.Placed, frame match.Frame) *profile.Function {
	o := origin{added: key.added, name: frame.Name, file: key.was.Filename, start: key.was.StartLine, folded: key.folded, address: key.address}
	fn := &profile.Function{Name: p.Name, Filename: o.file, StartLine: int64(frame.Func.Start)}
	if f := p.Func; f != nil && !f.External {
		moved := key.added || !samePlace(frame.Func.File, f.File) || linkname.Package(p.Name) != linkname.Package(frame.Name)
		if moved && !w.Compact { // the recorded file must be kept in any case
			fn.Filename = f.File
		}
		// A parked frame keeps its start line, so that its edge never changes.
		if key.added || !key.parked && p.Quality != match.Unchecked || fn.StartLine == 0 {
			fn.StartLine = int64(f.Start)
		}
	}
	if like := key.like.Function; like != nil {
		fn.Name, fn.StartLine = like.Name, like.StartLine
	}
	if fn.Name != frame.Name && w.barred[linkname.Key(fn.Name)] {
		fn.Name = barredPrefix + fn.Name
	}
	return w.out.b.function(function{name: fn.Name, system: o.encode(fn), file: fn.Filename, start: fn.StartLine})
}

// samePlace reports whether a recorded path still leads to today's file. It is
// then kept, since it is the one that the user's pprof is set up to find.
func samePlace(recorded, file string) bool {
	_, was, _ := strings.Cut(recorded, "@v")
	_, is, versioned := strings.Cut(file, "@v")
	return path.Base(recorded) == path.Base(file) && (!versioned || was == "" || was == is)
}
