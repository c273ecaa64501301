package recording

import (
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/count"
)

// A Recording holds samples as they were taken. They are all taken to come from
// one version of the program, so they are matched with today's code together.
type Recording struct {
	Profile *profile.Profile

	// Parts has an element for each input that the samples came from.
	Parts []Part

	// Snapshot describes the profiled code. It is nil until the first refresh.
	Snapshot []byte

	partOf []int32 // the index in Parts for each sample; nil if there is one part
	build  string  // identifies the profiled executable; empty if it is unknown or the recording was refreshed
}

// A Part is one run of a profiler.
type Part struct {
	TimeNanos     int64 `json:"time,omitempty"`     // when it started, since 1970; 0 if unknown
	DurationNanos int64 `json:"duration,omitempty"` // 0 if unknown
}

// PartOf returns the index in r.Parts of the part that a sample belongs to.
func (r Recording) PartOf(sample int) int {
	if r.partOf == nil {
		return 0
	}
	return int(r.partOf[sample])
}

// setTimes gives a profile the time of the newest part, and the duration of all.
func setTimes(p *profile.Profile, parts []Part) {
	p.TimeNanos, p.DurationNanos = 0, 0
	for _, part := range parts {
		p.TimeNanos = max(p.TimeNanos, part.TimeNanos)
		p.DurationNanos = count.Add(p.DurationNanos, max(0, part.DurationNanos))
	}
}

// LinkName returns the name that the runtime recorded for a function. The
// command "go tool pprof -proto" takes some generic names for C++ and strips
// their parentheses, but it keeps the original as the system name.
func LinkName(fn *profile.Function) string {
	head, _, generic := strings.Cut(fn.SystemName, "[go.shape.")
	if !generic || strings.HasPrefix(fn.Name, BarredPrefix) {
		return fn.Name
	}
	if pkg := linkname.Package(head); pkg != "" && pkg == linkname.Package(fn.Name) {
		return fn.SystemName
	}
	return fn.Name
}
