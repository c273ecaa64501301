package record

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
)

// This file makes the profiles of test binaries, and of a program with the recorder in it, look like one of the program itself.

// sourceFiles knows the files that a test binary is built from; see [workload.Builder].
type sourceFiles interface {
	OnlyInTests(file string) bool
	TrimPath(file string) string
}

// asProgram returns the sum of the profiles, which it changes, without the frames of the
// tests. The main package is called main again, and no path is one of this machine's.
func asProgram(profiles []*profile.Profile, mainPath string, files sourceFiles) (*profile.Profile, error) {
	// All the binaries are of the same source, so they get one identity. That lets a later
	// recording of that source share this one's snapshot.
	identity := ""
	for _, p := range profiles {
		if len(p.Mapping) > 0 && !strings.Contains(identity, p.Mapping[0].BuildID) {
			identity += p.Mapping[0].BuildID
		}
		removeHarness(p, files)
		for _, loc := range p.Location {
			loc.Mapping = nil
		}
		p.Mapping = nil
		for _, f := range p.Function {
			f.Name = linkname.Move(f.Name, mainPath, "main")
			f.SystemName, f.Filename = f.Name, files.TrimPath(f.Filename)
		}
	}
	sum, err := profile.Merge(profiles)
	if err != nil {
		return nil, err
	}
	if len(sum.Sample) == 0 {
		return nil, ErrOnlyHarness
	}
	if identity != "" { // macOS gives no build IDs.
		id := sha256.Sum256([]byte(identity))
		sum.Mapping = []*profile.Mapping{{ID: 1, Limit: math.MaxInt64, BuildID: hex.EncodeToString(id[:buildIDSize]), HasFunctions: true}}
		for _, loc := range sum.Location {
			loc.Mapping = sum.Mapping[0]
		}
	}
	return sum, nil
}

const buildIDSize = 20

// ErrOnlyHarness says that no sample is left once those of the tests themselves are taken out.
var ErrOnlyHarness = errors.New("the benchmarks gave no sample in code that the program has")

// runsTests reports whether a function is a means of running tests or of taking the profile. A program may use pprof.Do itself.
func runsTests(f *profile.Function) bool {
	switch pkg := linkname.Package(f.Name); {
	case pkg == "testing", strings.HasPrefix(pkg, "testing/internal/"), path.Base(f.Filename) == "_testmain.go":
		return true
	default:
		return f.Name == "runtime/pprof.profileWriter" || path.Base(pkg) == workload.AddedPackage
	}
}

// removeHarness keeps, of each stack, what lies below the innermost frame of the tests. It drops
// a sample if that leaves nothing, or if the work was done for package testing or the profiler.
func removeHarness(p *profile.Profile, files sourceFiles) {
	isHarness := func(l profile.Line) bool { return files.OnlyInTests(l.Function.Filename) || runsTests(l.Function) }
	inner := map[*profile.Location]*profile.Location{} // the part of a location that was inlined into a test
	nextID := uint64(1)
	for _, loc := range p.Location {
		nextID = max(nextID, loc.ID+1)
	}
	p.Sample = slices.DeleteFunc(p.Sample, func(s *profile.Sample) bool {
		i := slices.IndexFunc(s.Location, func(loc *profile.Location) bool { return slices.ContainsFunc(loc.Line, isHarness) })
		if i < 0 {
			return false
		}
		loc := s.Location[i]
		k := slices.IndexFunc(loc.Line, isHarness)
		s.Location = s.Location[:i]
		if k > 0 {
			if inner[loc] == nil {
				inner[loc] = &profile.Location{ID: nextID, Address: loc.Address, Line: loc.Line[:k]}
				p.Location = append(p.Location, inner[loc])
				nextID++
			}
			s.Location = append(s.Location, inner[loc])
		}
		return len(s.Location) == 0 || runsTests(loc.Line[k].Function)
	})
}
