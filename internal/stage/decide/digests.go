package decide

import (
	"fmt"
	"hash/fnv"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/oldcode"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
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
	callers, callees := map[string]bool{}, map[string]bool{}
	holders := map[string]bool{} // the functions around closures, without packages, since the name of a closure's copy may have another
	for e := range calls {
		e = recording.Revealed(e)
		callers[linkname.Key(e.Caller)], callees[linkname.Key(e.Callee)] = true, true
		for _, end := range [...]string{e.Caller, e.Callee} {
			if name := linkname.Parse(end); name.IsClosure() {
				for _, local := range name.Enclosing() {
					holders[local] = true
				}
			}
		}
	}
	h := fnv.New64a()
	fmt.Fprintln(h, code.Release())
	for _, f := range code.Program().Funcs {
		among := func(names map[string]bool) bool { return names[f.Name] || (f.Symbol != "" && names[f.Symbol]) }
		if among(callers) || holders[linkname.Local(f.Name)] || (among(callees) && chosen.Plans()) {
			_, text := code.Loader.Origin(f)
			fmt.Fprintln(h, f.Name, uint32(text))
		} else if among(callees) {
			fmt.Fprintln(h, f.Name)
		}
	}
	return fmt.Sprintf("%016x", h.Sum64())
}
