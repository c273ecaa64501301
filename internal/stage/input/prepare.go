package input

import (
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// This file makes recordings fit to be kept, and finds those that are not.

// prepare corrects the times of the builds, and takes what is private from the new ones. It
// counts the idle samples of those that have never been refreshed, and warns if all of a recording's are idle.
func (s *Selection) prepare(builds []Build, files Files, opts Options) {
	for i, b := range builds {
		file := files[slices.IndexFunc(files, func(f File) bool { return f.Index == b.Inputs[0] })]
		for k, part := range b.Parts {
			if b.Snapshot == nil {
				b.Parts[k].Idle = max(0, part.Samples-samplesInProgram(b.OnePart(k), opts.Today))
			}
			recorded := time.Unix(0, part.TimeNanos)
			if file.Now.IsZero() || canBeTrue(recorded, file.Now) || (part.TimeNanos == 0 && !b.New) {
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
	}
	for _, b := range builds {
		// The whole recording is judged, which may have parts in other builds. Outside a blend, all the parts count as one.
		others := func(p recording.Part) bool { return p.Recording != b.Parts[0].Recording }
		if b.Snapshot == nil && inProgram(slices.DeleteFunc(partsOf(builds), others)) == 0 {
			s.Warnings = append(s.Warnings, problem.About(problem.Newf(problem.Unrelated,
				"it has no samples in the program, only in the runtime, as when that is idle; record while the program is busy"), b.Inputs))
		}
	}
}

// inProgram returns how many samples of some parts are in the program.
func inProgram(parts []recording.Part) (total int64) {
	for _, part := range parts {
		total = count.Add(total, part.Samples-part.Idle)
	}
	return total
}

// canBeTrue reports whether a profile can have been recorded at a time. Go has written
// this format since 2017, and the clocks of two machines may differ a little.
func canBeTrue(recorded, now time.Time) bool {
	const firstYear, skew = 2017, time.Hour
	return recorded.Year() >= firstYear && recorded.Before(now.Add(skew))
}

// samplesInProgram counts the samples that have a frame outside the standard library. An address
// without a name is such a frame, unless it lies in a shared library or the kernel.
//
// A file server or a proxy may do all its work in the standard library. But so does an idle
// server, for its health checks. Such samples therefore count at [minWeight], and those of the runtime not at all.
func samplesInProgram(p *profile.Profile, code *today.Code) int64 {
	worth := make(map[*profile.Location]float64, len(p.Location))
	for _, loc := range p.Location {
		if unnamed := len(loc.Line) == 0 || loc.Line[0].Function.Name == ""; unnamed && !machine.IsLibrary(loc.Mapping) {
			worth[loc] = 1
		}
		for _, l := range loc.Line {
			switch name := linkname.Unbarred(l.Function.Name); {
			case !code.InStd(name):
				worth[loc] = 1
			case linkname.Package(name) != "" && !compiler.InRuntime(name):
				worth[loc] = max(worth[loc], minWeight)
			}
		}
	}
	total, counted := 0.0, Standardize(p)
	for i, s := range p.Sample {
		most := 0.0
		for _, loc := range s.Location {
			most = max(most, worth[loc])
		}
		total += most * float64(counted.Sample[i].Value[0])
	}
	return int64(total)
}

// warnOfSlightReplacement warns if the recordings that are left would count for next to nothing in a blend with those
// that they replace. An idle server has a few samples in its own code too, from timers and health checks.
func (s *Selection) warnOfSlightReplacement(builds []Build, replaced Files) {
	have, had := inProgram(partsOf(builds)), int64(0)
	for _, f := range replaced {
		had = count.Add(had, inProgram(f.Parts()))
	}
	if have > 0 && float64(have) < minWeight*float64(min(had, fullSamples)) {
		s.Warnings = append(s.Warnings, problem.About(problem.Newf(problem.Unrelated,
			"only %d of its samples lie in the program, and it would replace %d; record while the program is busy, or insist with pgorefresh record -replace", have, had), builds[0].Inputs))
	}
}
