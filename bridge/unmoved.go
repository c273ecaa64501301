package bridge

import (
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// unmoved reports whether every call of the given profile is known to be where
// the last refresh put it. Matching again from the snapshot can then only differ
// by having less evidence. Inferred edges depend on more code than that.
func (r *refresh) unmoved(out *profile.Profile) bool {
	if len(r.inputs) > 1 || r.state == nil || r.state.Calls == "" || r.settings.Guess || r.settings.Nested {
		return false
	}
	given := r.inputs[0].Profile
	return r.state.Calls == callsDigest(r.today, edges.Of(given)) && !reshaped(given, out)
}

// reshaped reports whether a generic function has type arguments in out that it
// lacks in given.
func reshaped(given, out *profile.Profile) bool {
	names, keys := map[string]bool{}, map[string]bool{}
	for _, fn := range given.Function {
		names[fn.Name], keys[linkname.Key(fn.Name)] = true, true
	}
	return slices.ContainsFunc(out.Function, func(fn *profile.Function) bool { return !names[fn.Name] && keys[linkname.Key(fn.Name)] })
}

// callsDigest identifies the code that decides whether the given edges land: the
// text of their callers, and which of their callees exist. It leaves out the
// types in shapes. It is "" if there is an executable, where any edit can
// change what is inlined.
func callsDigest(c *today.Code, calls edges.Weights) string {
	if c.Binary != nil {
		return ""
	}
	callers, callees, holders := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for e := range calls {
		callers[linkname.Key(e.Caller)], callees[linkname.Key(e.Callee)] = true, true
		for _, end := range []string{e.Caller, e.Callee} {
			// The name of a closure's copy does not say which package holds it.
			if n := linkname.Parse(end); n.IsClosure() {
				for _, local := range n.Enclosing() {
					holders[local] = true
				}
			}
		}
	}
	h := fnv.New64a()
	fmt.Fprintln(h, c.GoVersion())
	among := func(names map[string]bool, f *ssacfg.Func) bool {
		return names[f.Name] || f.Symbol != "" && names[f.Symbol]
	}
	for _, f := range c.Program().Funcs {
		if among(callers, f) || holders[linkname.Local(f.Name)] {
			_, text := c.Loader.Origin(f)
			fmt.Fprintln(h, f.Name, uint32(text))
		} else if among(callees, f) {
			fmt.Fprintln(h, f.Name)
		}
	}
	return fmt.Sprintf("%016x", h.Sum64())
}
