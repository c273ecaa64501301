package machine

import (
	"regexp"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
)

var libraryName = regexp.MustCompile(`(?i)^\[|vmlinu[xz]|\.ko(\.\w+)?$|^(/usr/lib/)?dyld$|\.(so(\.[0-9.]+)?|dylib|dll)$`)

// IsLibrary reports whether m maps a shared library or code of the kernel's.
func IsLibrary(m *profile.Mapping) bool { return m != nil && libraryName.MatchString(m.File) }

// isGuessed reports whether m is missing, or a stand-in that covers every address.
func isGuessed(m *profile.Mapping) bool { return m == nil || (m.Start == 0 && m.Offset == 0) }

// linkAddress undoes the loader's placement of the executable.
func (b *Binary) linkAddress(m *profile.Mapping, addr uint64) uint64 {
	if isGuessed(m) {
		return addr
	}
	if b.image.format != formatELF { // mapped from the header on
		return addr - m.Start + b.image.base
	}
	offset := addr - m.Start + m.Offset
	for _, s := range b.image.segments {
		if offset >= s.offset && offset-s.offset < uint64(len(s.data)) {
			return offset - s.offset + s.addr
		}
	}
	return 0
}

// mainMapping returns the mapping of p that stands for the executable, or nil.
func (b *Binary) mainMapping(p *profile.Profile) *profile.Mapping {
	i := slices.IndexFunc(p.Mapping, func(m *profile.Mapping) bool { return m.BuildID != "" && m.BuildID == b.BuildID })
	if i < 0 {
		i = slices.IndexFunc(p.Mapping, func(m *profile.Mapping) bool { return !IsLibrary(m) })
	}
	if i < 0 {
		return nil
	}
	return p.Mapping[i]
}

// A place is where a Location lies in the executable.
type place struct {
	pc     uint64          // link address
	frames []pclntab.Frame // nil outside Go code
	called bool            // its address must be that of a call
}

// places returns the place of each Location that has an address in the executable.
func (b *Binary) places(p *profile.Profile) map[*profile.Location]*place {
	main := b.mainMapping(p)
	places := map[*profile.Location]*place{}
	for _, loc := range p.Location {
		m := loc.Mapping
		inMain := m != nil && main != nil && m.File == main.File && m.BuildID == main.BuildID
		if loc.Address != 0 && (m == nil || inMain) {
			pc := b.linkAddress(m, loc.Address)
			places[loc] = &place{pc: pc, frames: b.frames(pc)}
		}
	}
	for _, s := range p.Sample {
		for i := 1; i < len(s.Location); i++ {
			callee, caller := places[s.Location[i-1]], places[s.Location[i]]
			if callee == nil || caller == nil || callee.frames == nil || caller.frames == nil {
				continue
			}
			calleeName, callerName := callee.frames[0].Name, caller.frames[0].Name
			placeholder := compiler.IsPlaceholder(calleeName) || compiler.IsPlaceholder(callerName)
			if callee.continuedAt(caller.pc) == 0 && !compiler.EnteredBySignal(calleeName) && !placeholder {
				caller.called = true
			}
		}
	}
	return places
}

// continuedAt returns the index of the outer frame whose address is pc, or 0.
// The runtime starts a new Location there for a function inlined in itself.
func (p *place) continuedAt(pc uint64) int {
	return max(0, slices.IndexFunc(p.frames, func(f pclntab.Frame) bool { return f.PC == pc }))
}

// endsCall reports whether a link address is the last byte of a call.
func (b *Binary) endsCall(pc uint64) bool {
	f := b.table.Find(pc)
	if f == nil {
		return false
	}
	c := b.code(f)
	i := c.find(pc)
	return i >= 0 && c.find(pc+1) != i && (c.insts[i].flow == flowCall || c.insts[i].flow == flowCallIndirect)
}

// countCalls counts the callers without lines, and those of them that are at a
// call. Go records the last byte of a call and other profilers the return
// address; back is 1 if the latter explains more.
func (b *Binary) countCalls(places map[*profile.Location]*place) (callers, calls int, back uint64) {
	var hits [2]int
	for loc, p := range places {
		if !p.called || len(loc.Line) > 0 {
			continue
		}
		callers++
		for back := range hits {
			if b.endsCall(p.pc - uint64(back)) {
				hits[back]++
			}
		}
	}
	if hits[1] > hits[0] {
		return callers, hits[1], 1
	}
	return callers, hits[0], 0
}
