package recording

import (
	"cmp"
	"encoding/json"
	"maps"
	"strconv"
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

// Flags returns each setting that is not at its zero value, by the name of the flag
// that sets it. One that has several entries has a name for each.
func (s Settings) Flags() map[string]string {
	flags := map[string]string{"-goos": s.GOOS, "-goarch": s.GOARCH, "-cgo": s.CGOEnabled, "-tags": s.Tags, "-fips140": s.FIPS140}
	for name, on := range map[string]bool{"-guess": s.Guess, "-nested": s.Nested, "-withhold": s.Withholds(), "-compact": s.Compact} {
		if on {
			flags[name] = "on"
		}
	}
	if s.NameDistance != match.DefaultNameDistance {
		flags["-name-distance"] = strconv.Itoa(s.NameDistance)
	}
	if s.MinQuality != match.Unmatched {
		flags["-min-quality"] = s.MinQuality.String()
	}
	if s.HalfLife != 0 {
		flags["-half-life"] = s.HalfLife.String()
	}
	for from, to := range s.Renames {
		flags["-rename "+from] = cmp.Or(to, "forbidden")
	}
	for _, name := range s.NoInline {
		flags["-noinline "+name] = "on"
	}
	for name, choice := range s.Choices {
		flags["tuned "+name] = string(choice)
	}
	maps.DeleteFunc(flags, func(_, value string) bool { return value == "" })
	return flags
}
