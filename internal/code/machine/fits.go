package machine

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// minAgreement is the share of a profile's addresses or functions that must
// agree with an executable of another build ID. The right one agrees in all;
// the slack is for stacks that the profiler unwound wrongly. It is small
// because two builds by one toolchain can share the whole runtime.
const minAgreement = 0.99

// Fits returns nil if p was recorded from this executable or from one with the
// same code, such as the same before stripping. Without equal build IDs, it
// judges by what is at the profile's addresses or, if it has none, by the names
// and start lines of its functions.
func (b *Binary) Fits(p *profile.Profile) error {
	main := b.mainMapping(p)
	if main != nil && compiler.IdentifiesBuild(main.BuildID) && main.BuildID == b.BuildID {
		return nil
	}
	what := "addresses"
	total, agree := b.compareAddresses(p)
	if total == 0 {
		what = "functions"
		total, agree = b.compareFunctions(p)
	}
	if total > 0 && float64(agree) >= minAgreement*float64(total) {
		return nil
	}
	why := fmt.Sprintf("%d of its %d %s disagree", total-agree, total, what)
	if total == 0 {
		why = "it has no call or Go function to compare"
	}
	profiled := "an unnamed executable"
	if main != nil {
		profiled = fmt.Sprintf("%q (build ID %s)", main.File, cmp.Or(main.BuildID, "unknown"))
	}
	return fmt.Errorf("%s (%s %s/%s, build ID %s) does not fit the profile, which is of %s: %s; name the executable that was profiled",
		b.Path, b.Info.GoVersion, b.GOOS, b.GOARCH, cmp.Or(b.BuildID, "unknown"), profiled, why)
}

func (b *Binary) compareAddresses(p *profile.Profile) (total, agree int) {
	places := b.places(p)
	total, agree, _ = b.countCalls(places)
	inCode := total > 0
	for loc, at := range places {
		if len(loc.Line) == 0 && !isGuessed(loc.Mapping) && !b.image.isCode(at.pc) {
			total++ // The address lies beyond this executable's code, which counts against it.
		}
		if len(loc.Line) == 0 || !isGo(loc.Line[0].Function) {
			continue
		}
		total++
		inCode = inCode || at.frames != nil
		// The name and the line may be of different frames. A symbolizer that ignores
		// inlining gives the name of the physical function with the line of the inlined one.
		line := int(loc.Line[0].Line)
		if anyFrameIn(at.frames, loc.Line[0].Function) && (line == 0 || slices.ContainsFunc(at.frames, func(f pclntab.Frame) bool { return f.Line == line })) {
			agree++
		}
	}
	if !inCode { // The addresses are made up, or are those of a PIE without its mapping.
		return 0, 0
	}
	return total, agree
}

func (b *Binary) compareFunctions(p *profile.Profile) (total, agree int) {
	for _, f := range p.Function {
		if !isGo(f) {
			continue
		}
		total++
		if start, ok := b.startLine(f); ok && (f.StartLine == 0 || f.StartLine == int64(start)) {
			agree++
		}
	}
	return total, agree
}

// isGo reports whether a function of a profile would be in the function table.
func isGo(f *profile.Function) bool {
	if f == nil {
		return false
	}
	ext := path.Ext(f.Filename)
	if ext == ".s" || ext == "" {
		return linkname.Package(keyOf(f)) != ""
	}
	return ext == ".go"
}

// keyOf returns the key of a function that any symbolizer may have named.
func keyOf(f *profile.Function) string {
	return linkname.Key(strings.TrimSuffix(linkname.Unbarred(f.Name), ".abi0"))
}

// anyFrameIn reports whether one of the frames is in f.
func anyFrameIn(frames []pclntab.Frame, f *profile.Function) bool {
	return f != nil && slices.ContainsFunc(frames, func(frame pclntab.Frame) bool {
		return frame.Name == f.Name || linkname.Key(frame.Name) == keyOf(f)
	})
}

func (b *Binary) startLine(f *profile.Function) (int, bool) {
	if start, ok := b.index().starts[linkname.Unbarred(f.Name)]; ok {
		return start, true
	}
	if fn := b.index().byKey[keyOf(f)]; fn != nil {
		return fn.Start, true
	}
	return 0, false
}
