package bridge_test

import (
	"errors"
	"regexp"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/match"
)

var commandLineFlag = regexp.MustCompile(`[ (]-(old|old-binary|binary|rename|tags|goos|goarch|nested|guess|min-quality|o|i)\b`)

func TestErrorsAreTyped(t *testing.T) {
	t.Parallel()
	pair := scenario.Example
	noStarts := functions(func(fn *profile.Function) { fn.StartLine = 0 })
	noLines := func(p *profile.Profile) {
		for _, loc := range p.Location {
			loc.Line = nil
		}
	}
	workspace := new(bridge.Workspace)
	for want, c := range map[bridge.ErrorKind]struct {
		edit func(*profile.Profile)
		opts bridge.Options
	}{
		bridge.BadProfile:   {edit: func(p *profile.Profile) { p.Sample[0].Value[0] = -1 }},
		bridge.NoSymbols:    {edit: noLines},
		bridge.NoStartLines: {edit: noStarts, opts: bridge.Options{Old: "none"}},
		bridge.BadCode:      {opts: bridge.Options{Package: "./missing"}},
		bridge.BadPlatform:  {opts: bridge.Options{GOOS: "plan10"}},
		bridge.BadSetting:   {opts: bridge.Options{MinQuality: new(match.Unchecked)}},
		bridge.BadBinary:    {opts: bridge.Options{Binary: "missing"}},
		bridge.BadOld:       {opts: bridge.Options{Old: "missing"}},
		bridge.BadOldBinary: {opts: bridge.Options{OldBinary: "main.go"}},
		bridge.BadRename:    {opts: bridge.Options{Old: "none", Renames: map[string]string{"main.missing": ""}}},
	} {
		p := pair.Profile(t, "old")
		if c.edit != nil {
			c.edit(p)
		}
		c.opts.Dir, c.opts.Workspace = pair.Path("new"), workspace
		_, _, err := bridge.Refresh(t.Context(), p, c.opts)
		if got, ok := errors.AsType[*bridge.Error](err); !ok || got.Kind != want || commandLineFlag.MatchString(err.Error()) {
			t.Errorf("got %#v with the text %q; want the kind %s and no flag", got, err, want)
		}
	}
}

// isKind reports whether err is a problem of the given kind.
func isKind(err error, kind bridge.ErrorKind) bool {
	got, ok := errors.AsType[*bridge.Error](err)
	return ok && got.Kind == kind
}
