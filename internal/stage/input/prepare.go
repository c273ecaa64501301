package input

import (
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// This file makes recordings fit to be kept, and finds those that are not.

// prepare corrects the times of the builds, takes what is private from the new ones, and warns of those
// that show nothing of the program. A build with a snapshot has been through this before.
func (s *Selection) prepare(builds []Build, files Files, opts Options) {
	for i, b := range builds {
		file := files[slices.IndexFunc(files, func(f File) bool { return f.Index == b.Inputs[0] })]
		for k, part := range b.Parts {
			recorded := time.Unix(0, part.TimeNanos)
			if file.Now.IsZero() || canBeTrue(recorded, file.Now) {
				continue
			}
			b.Parts[k].TimeNanos = file.Now.UnixNano()
			if part.TimeNanos != 0 {
				s.Warnings = append(s.Warnings, problem.About(problem.Newf(problem.Misdated,
					"recording %s is dated %s, which cannot be true, so it counts as taken now", part.RecordingID(), recorded.UTC().Format(time.DateOnly)), b.Inputs))
			}
		}
		if b.New {
			builds[i].Build = b.Public(newTrimmer(b.Profile, opts.Today).trim, opts.KeepLabels)
		}
		if b.Snapshot == nil && samplesInProgram(b.Profile, opts.Today) == 0 {
			s.Warnings = append(s.Warnings, problem.About(problem.Newf(problem.Unrelated,
				"all its samples lie in the runtime and the standard library, as those of an idle program do; record while the program is busy"), b.Inputs))
		}
	}
}

// canBeTrue reports whether a profile can have been recorded at a time. Go has written
// this format since 2017, and the clocks of two machines may differ a little.
func canBeTrue(recorded, now time.Time) bool {
	const firstYear, skew = 2017, time.Hour
	return recorded.Year() >= firstYear && recorded.Before(now.Add(skew))
}

// samplesInProgram counts the samples that have a frame outside the standard library. An
// address without a name counts too, unless it lies in a shared library or the kernel.
func samplesInProgram(p *profile.Profile, code *today.Code) int64 {
	isOwn := func(l profile.Line) bool {
		return !code.InStd(strings.TrimPrefix(l.Function.Name, recording.BarredPrefix))
	}
	own := make(map[*profile.Location]bool, len(p.Location))
	for _, loc := range p.Location {
		unnamed := len(loc.Line) == 0 || loc.Line[0].Function.Name == ""
		own[loc] = slices.ContainsFunc(loc.Line, isOwn) || (unnamed && !machine.IsLibrary(loc.Mapping))
	}
	var total int64
	counted := Standardize(p)
	for i, s := range p.Sample {
		if slices.ContainsFunc(s.Location, func(loc *profile.Location) bool { return own[loc] }) {
			total = count.Add(total, counted.Sample[i].Value[0])
		}
	}
	return total
}

// warnOfSlightReplacement warns if the recordings that are left would count for next to nothing in a blend with those
// that they replace. An idle server has a few samples in its own code too, from timers and health checks.
func (s *Selection) warnOfSlightReplacement(builds []Build, replaced Files, code *today.Code) {
	var have, had int64
	for _, f := range replaced {
		for _, b := range f.builds() {
			had = count.Add(had, samplesInProgram(b.Profile, code))
		}
	}
	for _, b := range builds {
		have = count.Add(have, samplesInProgram(b.Profile, code))
	}
	if have > 0 && float64(have) < minWeight*float64(min(had, fullSamples)) {
		s.Warnings = append(s.Warnings, problem.About(problem.Newf(problem.Unrelated,
			"only %d of its samples lie in the program, and it would replace %d; record while the program is busy, or insist with pgorefresh record -replace", have, had), builds[0].Inputs))
	}
}
