package recording

import (
	"cmp"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/count"
)

// A Build holds the samples of one version of the program, as they were taken.
// They are matched with today's code together.
type Build struct {
	Profile *profile.Profile // its counts are not scaled, unless it comes from [Build.Scaled]

	// Parts has an element for each profile that the samples came in.
	Parts []Part

	// Snapshot describes the profiled code. It is nil until the first refresh.
	Snapshot []byte

	partOf []int32 // the index in Parts for each sample; nil if there is one part
}

// A Part is what one process gave to a recording.
type Part struct {
	// ID is a digest of its time and its edges, so it is the same if the part is given again.
	ID string `json:"id,omitempty"`

	TimeNanos     int64 `json:"time,omitempty"`     // when it started, since 1970; 0 if unknown
	DurationNanos int64 `json:"duration,omitempty"` // 0 if unknown
	Samples       int64 `json:"samples,omitempty"`

	// Idle is how many of the samples were not in the program. It is counted when the part is new, since
	// -compact cuts the stacks short. Versions 1 and 2 of the format lack it, so all their samples count.
	Idle int64 `json:"idle,omitempty"`

	// Recording is the ID of the recording, which is that of its first part. It is empty until
	// the part is first blended, and the part is then a recording of its own.
	Recording string `json:"batch,omitempty"`

	// Scale is what the file multiplies the part's counts by, to give its recording the right
	// share. It is a whole number, so nothing is lost to rounding. It is 0 for none.
	Scale int64 `json:"scale,omitempty"`
}

// Factor returns Scale, or 1 if there is none.
func (p Part) Factor() int64 { return max(1, p.Scale) }

// RecordingID returns the ID by which users know the recording that the part is of.
func (p Part) RecordingID() string { return cmp.Or(p.Recording, p.ID) }

// PartOf returns the index in r.Parts of the part that a sample belongs to.
func (r Build) PartOf(sample int) int {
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
	if !generic || strings.HasPrefix(fn.Name, linkname.BarredPrefix) {
		return fn.Name
	}
	if pkg := linkname.Package(head); pkg != "" && pkg == linkname.Package(fn.Name) {
		return fn.SystemName
	}
	return fn.Name
}
