// Package settings owns the choices that shape a profile, which the profile remembers.
//
// [Resolve] is the one place where flags, the file and the environment meet. [Merge] joins
// the settings of two files key by key, and [Differences] lists how two sets differ.
package settings

import (
	"encoding/json"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/gocmd"
	"github.com/pgorefresh/pgorefresh/internal/quality"
)

// Settings are the choices that shape a profile. A new field also needs a row in keys.go.
type Settings struct {
	gocmd.Target
	Renames      map[string]string `json:"renames,omitempty"`
	NameDistance int               `json:"nameDistance"`
	MinQuality   quality.Quality   `json:"minQuality"`
	Guess        bool              `json:"guess,omitempty"`
	Nested       bool              `json:"nested,omitempty"`
	Compact      bool              `json:"compact,omitempty"`
	Withhold     bool              `json:"withhold"`
	NoInline     []string          `json:"noinline,omitempty"` // sorted link names without type arguments
	Choices      map[string]Choice `json:"choices,omitempty"`  // by the link name that the function had when it was tuned
	HalfLife     time.Duration     `json:"halfLife,omitempty"` // 0 for the default
}

// Default returns the settings of a profile for which nothing has been chosen. They have no target.
func Default() Settings {
	return Settings{NameDistance: 2, Guess: true, Nested: true, Withhold: true}
}

// Plans reports whether inlining is planned, which depends on more code than the
// functions that make the measured calls.
func (s Settings) Plans() bool {
	return s.Guess || s.Nested || s.Withhold || len(s.Choices)+len(s.NoInline) > 0
}

// String returns the settings as a profile stores them. Equal settings give equal text.
func (s Settings) String() string {
	text, _ := json.Marshal(s) // This cannot fail for strings, numbers and booleans.
	return string(text)
}

// A Memory is all that a profile remembers of the user's choices.
type Memory struct {
	// Bars has an entry for each name in Settings.NoInline, and Tuned for each in Settings.Choices.
	Bars  map[string]Followed `json:"bars,omitempty"`
	Tuned map[string]Tuned    `json:"tuned,omitempty"`

	Settings Settings `json:"settings"`

	// FirstFormat says that the settings were chosen in version 1 of the file format, where
	// planning was off by default and GOFIPS140 had no place.
	FirstFormat bool `json:"-"`
}

// Followed holds the names of a function that -noinline or a choice applies to, so that the setting follows it through renames.
type Followed struct {
	Recorded []string `json:"recorded,omitempty"` // as the recordings have it
	Today    []string `json:"today"`              // as of the last refresh
}

// current returns the settings, with today's defaults where the first format had others.
func (m Memory) current() Settings {
	s := m.Settings
	if m.FirstFormat {
		s.Guess, s.Nested, s.Withhold = true, true, true
	}
	return s
}
