// Package verify asks the compiler what a refresh changes. It builds a program
// with the current and with the refreshed profile, and compares the inlinings
// and devirtualizations that each causes, the sizes of the executables and
// their stack frames. The first build can also be one without PGO.
//
// A profile that the build cache has not seen recompiles every package, the
// standard library included. Inlinings that a profile prevents are not seen.
// Frames are compared only in executables that package machine can read.
package verify

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/decisions"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// A Result says what the compiler does with each profile.
type Result struct {
	// Off says that a build without PGO was asked for in place of the current profile's.
	Off bool `json:"off,omitempty"`

	Current   Counts `json:"current"`
	Refreshed Counts `json:"refreshed"`

	// The lists are heaviest first.
	Gained []Change `json:"gained,omitempty"`
	Lost   []Change `json:"lost,omitempty"`

	Size         *Size   `json:"size,omitempty"`         // of the executable; nil if nothing was built
	Frames       []Frame `json:"frames,omitempty"`       // those that grew, the largest growth first
	FramesUnread bool    `json:"framesUnread,omitempty"` // an executable is of a kind that cannot be read
}

// Counts are the numbers of optimizations that a profile causes.
type Counts struct {
	Inlinings         int `json:"inlinings"`
	Devirtualizations int `json:"devirtualizations"`
}

// A Change is an optimization that only one of the profiles causes.
type Change struct {
	Kind    string `json:"kind"`    // a [decisions.Kind], in words
	Package string `json:"package"` // the one being compiled
	File    string `json:"file"`
	Line    int    `json:"line"`
	Caller  string `json:"caller,omitempty"`
	Callee  string `json:"callee"` // as in [decisions.Decision]
	Weight  int64  `json:"weight"` // of the call, in the profile that causes it
}

// Compare builds with each profile. A nil current profile stands for no PGO,
// and so does a profile that the compiler can make no use of. It builds once if
// the edges of the two are equal, and not at all if neither has any. Its
// temporary files are gone when it returns.
func Compare(ctx context.Context, build Build, current, refreshed *profile.Profile, progress func(step string)) (*Result, error) {
	was, now := edges.Usable(current), edges.Usable(refreshed)
	if len(was) == 0 && len(now) == 0 {
		return &Result{Off: current == nil}, nil
	}
	folder, err := workload.NewFolder("pgorefresh-verify-")
	if err != nil {
		return nil, err
	}
	defer folder.Close() //nolint:errcheck // nothing is lost with it
	b := builder{build: build, folder: folder, progress: progress}

	before, err := b.outcome(ctx, "current", current, was)
	if err != nil {
		return nil, err
	}
	after := before
	if !maps.Equal(was, now) {
		after, err = b.outcome(ctx, "refreshed", refreshed, now)
		if err != nil {
			return nil, err
		}
	}
	return &Result{
		Off:          current == nil,
		Current:      count(before.decisions),
		Refreshed:    count(after.decisions),
		Gained:       only(after.decisions, before.decisions, newWeigher(now, refreshed)),
		Lost:         only(before.decisions, after.decisions, newWeigher(was, refreshed)),
		Size:         &Size{Before: before.size, After: after.size},
		Frames:       grownFrames(before.footprints, after.footprints),
		FramesUnread: before.footprints == nil || after.footprints == nil,
	}, nil
}

func count(list []decisions.Decision) (c Counts) {
	for _, d := range list {
		if d.Kind == decisions.Inline {
			c.Inlinings++
		} else {
			c.Devirtualizations++
		}
	}
	return c
}

// only returns the decisions of a that b lacks. Both are sorted.
func only(a, b []decisions.Decision, w weigher) (changes []Change) {
	for _, d := range a {
		if _, found := slices.BinarySearchFunc(b, d, decisions.Compare); !found {
			caller, weight := w.weigh(d)
			changes = append(changes, Change{d.Kind.String(), d.Package, d.File, d.Line, caller, d.Callee, weight})
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.Weight, a.Weight) })
	return changes
}

// Refresh compares the profile that a refresh has made of a package with the one that it was made from, or with no PGO if off is set.
func Refresh(ctx context.Context, r store.Result, pkg string, off bool, progress func(step string)) (*Result, error) {
	var current *profile.Profile
	if !off {
		var err error
		if current, err = r.Current(); err != nil {
			return nil, err
		}
	}
	build := func(ctx context.Context, executable, profile, gcflags string, w io.Writer) error {
		return gocmd.Command(r.Go()).Build(ctx, executable, cmp.Or(pkg, "."), profile, gcflags, w)
	}
	return Compare(ctx, build, current, r.Refreshed, progress)
}
