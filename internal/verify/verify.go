// Package verify asks the compiler what a refresh changes. It builds a program
// with the current and with the refreshed profile, and compares the inlinings
// and devirtualizations that each causes.
//
// A profile that the build cache has not seen recompiles every package, the
// standard library included. Inlinings that a profile prevents are not seen.
package verify

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/decisions"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/pgofile"
)

// A Result says what the compiler does with each profile.
type Result struct {
	Current   Counts `json:"current"`
	Refreshed Counts `json:"refreshed"`

	// The lists are heaviest first.
	Gained []Change `json:"gained,omitempty"`
	Lost   []Change `json:"lost,omitempty"`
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

// A Build compiles the program with the profile in a file and the given
// compiler flags, and writes the compiler's messages to w.
type Build func(ctx context.Context, profile, gcflags string, w io.Writer) error

// Compare builds with each profile. It builds once if their edges are equal,
// and not at all for a profile that the compiler can make no use of. Its
// temporary files are gone when it returns.
func Compare(ctx context.Context, build Build, current, refreshed *profile.Profile, progress func(step string)) (*Result, error) {
	dir, err := os.MkdirTemp("", "pgorefresh-verify-")
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a writable folder", err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // nothing is lost with it

	progress("building with the current profile")
	was, now := usable(current), usable(refreshed)
	var before []decisions.Decision
	if len(was) > 0 {
		if before, err = decide(ctx, build, dir, current); err != nil {
			return nil, err
		}
	}
	after := before
	if !maps.Equal(was, now) {
		progress("building with the refreshed profile")
		if after, err = decide(ctx, build, dir, refreshed); err != nil {
			return nil, err
		}
	}
	return &Result{
		Current: count(before), Refreshed: count(after),
		Gained: only(after, before, newScale(now, refreshed)),
		Lost:   only(before, after, newScale(was, refreshed)),
	}, nil
}

// usable returns a profile's edges, or none if the compiler would refuse it.
func usable(p *profile.Profile) edges.Weights {
	if !slices.ContainsFunc(p.Function, func(f *profile.Function) bool { return f.StartLine != 0 }) {
		return nil
	}
	return edges.Of(p)
}

func decide(ctx context.Context, build Build, dir string, p *profile.Profile) ([]decisions.Decision, error) {
	data, err := pgofile.Encode(p)
	if err != nil {
		return nil, err
	}
	// Some keys of the build cache hold only a profile's path, so one path must never have two contents.
	file, err := filepath.Abs(filepath.Join(dir, fmt.Sprintf("%x.pgo", sha256.Sum256(data))))
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(file, data, 0o600); err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a folder with space", err)
	}
	// The messages of a large build run to hundreds of megabytes, so they are not kept.
	r, w := io.Pipe()
	go func() { w.CloseWithError(build(ctx, file, decisions.Flags, w)) }()
	end := &errorKeeper{Reader: r}
	found, err := decisions.Parse(end)
	if err != nil {
		return nil, end.err
	}
	return found, nil
}

// An errorKeeper remembers its reader's last error as it was, unwrapped.
type errorKeeper struct {
	io.Reader
	err error
}

func (k *errorKeeper) Read(p []byte) (n int, err error) {
	n, k.err = k.Reader.Read(p)
	return n, k.err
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
func only(a, b []decisions.Decision, s scale) (changes []Change) {
	for _, d := range a {
		if _, found := slices.BinarySearchFunc(b, d, decisions.Compare); !found {
			caller, weight := s.weigh(d)
			changes = append(changes, Change{d.Kind.String(), d.Package, d.File, d.Line, caller, d.Callee, weight})
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.Weight, a.Weight) })
	return changes
}
