package recording

import (
	"encoding/json"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/target"
	"github.com/pgorefresh/pgorefresh/match"
)

// Settings are the choices that shape a profile, which it remembers.
type Settings struct {
	target.Target
	Renames      map[string]string `json:"renames,omitempty"`
	NameDistance int               `json:"nameDistance"`
	MinQuality   match.Quality     `json:"minQuality"`
	Guess        bool              `json:"guess,omitempty"`
	Nested       bool              `json:"nested,omitempty"`
	Compact      bool              `json:"compact,omitempty"`
	Withhold     *bool             `json:"withhold,omitempty"` // nil if it has never been chosen
	NoInline     []string          `json:"noinline,omitempty"` // sorted link names without type arguments
	Choices      map[string]Choice `json:"choices,omitempty"`  // by the link name that the function had when it was tuned
	HalfLife     time.Duration     `json:"halfLife,omitempty"` // 0 if it has never been chosen
}

// Plans reports whether a pass is on whose result depends on more code than the
// functions that make the measured calls.
func (s Settings) Plans() bool { return s.Guess || s.Nested || s.Withholds() || len(s.Choices) > 0 }

// Withholds reports whether Withhold is on.
func (s Settings) Withholds() bool { return s.Withhold != nil && *s.Withhold }

// String returns the settings as the state stores them. Equal settings give equal text.
func (s Settings) String() string {
	text, _ := json.Marshal(s) // This cannot fail for strings, numbers and booleans.
	return string(text)
}
