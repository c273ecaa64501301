package main

import (
	"cmp"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

// remembered returns the settings of the first source that has been refreshed before,
// or else those of the replaced profile, which may be nil. It returns nil if none has settings.
func remembered(sources []source, replaced *profile.Profile) *recording.Settings {
	for _, s := range append(slices.Clip(sources), unsaved("", replaced)) {
		if s.Profile == nil {
			continue
		}
		if state := recording.ReadState(s.Profile); state != nil {
			return &state.Settings
		}
	}
	return nil
}

// options returns the library's options for a profile with the given remembered
// settings, which are nil for a new one. The library plans nothing unless it is
// asked to, but the command does for a profile that it has not seen.
func (f *flags) options(remembered *recording.Settings) bridge.Options {
	opts := f.opts
	opts.Exact = f.output != ""
	if f.plain || remembered == nil {
		on := !f.plain
		opts.Guess = cmp.Or(opts.Guess, &on)
		opts.Nested = cmp.Or(opts.Nested, &on)
		opts.Withhold = cmp.Or(opts.Withhold, &on)
	}
	return opts
}

// couldGainMore reports whether a profile comes from a release that did not plan
// by default, and the user has not chosen since.
func (f *flags) couldGainMore(remembered *recording.Settings) bool {
	return remembered != nil && remembered.Withhold == nil && f.opts.Withhold == nil && !f.plain
}
