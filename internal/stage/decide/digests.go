package decide

import (
	"fmt"
	"hash/fnv"
	"iter"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/oldcode"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// NextState returns the state to write with a draft of the given files. It holds
// what the next refresh needs to tell whether anything has changed.
func NextState(given input.Files, d draft.Draft, cfg carry.Config) recording.State {
	state := recording.State{
		Matcher:   carry.Revision,
		Refreshes: given.Refreshes() + 1,
		Memory:    settings.Memory{Settings: cfg.Settings, Bars: d.Carried.Bars.Remembered, Tuned: d.Tuned},
	}
	// A draft that was made without its own snapshot must not pass for up to date.
	snapshotIgnored := cfg.Old == oldcode.None && given.State() != nil
	if !snapshotIgnored {
		state.Code = codeDigest(cfg.Today, cfg.Settings)
		state.Calls = callsDigest(cfg.Today, d.Edges(), cfg.Settings)
	}
	return state
}

// codeDigest identifies all that a result depends on besides the recordings and their old code.
func codeDigest(code *today.Code, chosen settings.Settings) string {
	h := fnv.New64a()
	fmt.Fprintln(h, carry.Revision, code.Sum(), chosen)
	return fmt.Sprintf("%016x", h.Sum64())
}

// callsDigest identifies the code that decides whether the given edges land: the
// text of their callers, and which of their callees exist. If the settings plan
// what is inlined, it covers the text of the callees too. It leaves out the types
// in shapes. It is "" if there is an executable, where any edit can change what
// is inlined.
func callsDigest(code *today.Code, calls edges.Weights, chosen settings.Settings) string {
	if code.Binary != nil {
		return ""
	}
	h := fnv.New64a()
	fmt.Fprintln(h, code.Release())
	for f, isCaller := range functionsIn(code, calls) {
		if isCaller || chosen.Plans() {
			_, text := code.Loader.Origin(f)
			fmt.Fprintln(h, f.Name, uint32(text))
		} else {
			fmt.Fprintln(h, f.Name)
		}
	}
	return fmt.Sprintf("%016x", h.Sum64())
}

// functionsIn yields today's declared functions that edges name, in the order of
// their names, each with whether its text holds one of the calls.
func functionsIn(code *today.Code, calls edges.Weights) iter.Seq2[*ssacfg.Func, bool] {
	callers, callees := map[string]bool{}, map[string]bool{}
	// The name of a closure's copy does not say which package holds it, so these are local names.
	holders := map[string]bool{}
	for e := range calls {
		e = recording.Revealed(e)
		callers[linkname.Key(e.Caller)] = true
		callees[linkname.Key(e.Callee)] = true
		for _, end := range [...]string{e.Caller, e.Callee} {
			if name := linkname.Parse(end); name.IsClosure() {
				for _, local := range name.Enclosing() {
					holders[local] = true
				}
			}
		}
	}
	among := func(names map[string]bool, f *ssacfg.Func) bool {
		return names[f.Name] || (f.Symbol != "" && names[f.Symbol])
	}
	return func(yield func(*ssacfg.Func, bool) bool) {
		for _, f := range code.Program().Funcs {
			isCaller := among(callers, f) || holders[linkname.Local(f.Name)]
			if (isCaller || among(callees, f)) && !yield(f, isCaller) {
				return
			}
		}
	}
}
