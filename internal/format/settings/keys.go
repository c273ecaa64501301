package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/quality"
)

// This file treats settings as a set of keys, each of which is printed, compared and merged on its own.

// A Key names one setting by the flag that sets it. One that is about a function has its name after a space.
type Key string

// The keys that other packages refer to.
const (
	RenameKey   Key = "-rename"
	NoInlineKey Key = "-noinline"
	TunedKey    Key = "tuned"
)

// Of returns the key for one function.
func (k Key) Of(function string) Key { return k + " " + Key(function) }

// Flag returns k without a function's name.
func (k Key) Flag() Key {
	flag, _, _ := strings.Cut(string(k), " ")
	return Key(flag)
}

// SelectsFiles reports whether the key is one of the target's.
func (k Key) SelectsFiles() bool {
	return slices.Contains([]Key{"-goos", "-goarch", "-cgo", "-tags", "-fips140"}, k)
}

// A scalar is a setting with a single value.
type scalar struct {
	key  Key
	text func(*Settings) string // empty if it is off or has its usual value
	copy func(to, from *Settings)
}

func newScalar[T string | bool | int | quality.Quality | time.Duration](key Key, unset T, field func(*Settings) *T) scalar {
	text := func(s *Settings) string {
		if *field(s) == unset {
			return ""
		}
		if _, isSwitch := any(unset).(bool); isSwitch {
			return "on"
		}
		return fmt.Sprint(*field(s))
	}
	return scalar{key, text, func(to, from *Settings) { *field(to) = *field(from) }}
}

var scalars = []scalar{
	newScalar("-goos", "", func(s *Settings) *string { return &s.GOOS }),
	newScalar("-goarch", "", func(s *Settings) *string { return &s.GOARCH }),
	newScalar("-cgo", "", func(s *Settings) *string { return &s.CGOEnabled }),
	newScalar("-tags", "", func(s *Settings) *string { return &s.Tags }),
	newScalar("-fips140", "", func(s *Settings) *string { return &s.FIPS140 }),
	newScalar("-name-distance", Default().NameDistance, func(s *Settings) *int { return &s.NameDistance }),
	newScalar("-min-quality", quality.Unmatched, func(s *Settings) *quality.Quality { return &s.MinQuality }),
	newScalar("-guess", false, func(s *Settings) *bool { return &s.Guess }),
	newScalar("-nested", false, func(s *Settings) *bool { return &s.Nested }),
	newScalar("-withhold", false, func(s *Settings) *bool { return &s.Withhold }),
	newScalar("-compact", false, func(s *Settings) *bool { return &s.Compact }),
	newScalar("-half-life", 0, func(s *Settings) *time.Duration { return &s.HalfLife }),
}

// Values returns the text of each setting that is on, or has another value than the usual one.
func (s Settings) Values() map[Key]string {
	values := map[Key]string{}
	for _, field := range scalars {
		if text := field.text(&s); text != "" {
			values[field.key] = text
		}
	}
	for from, to := range s.Renames {
		values[RenameKey.Of(from)] = cmp.Or(to, "forbidden")
	}
	for _, name := range s.NoInline {
		values[NoInlineKey.Of(name)] = "on"
	}
	for name, choice := range s.Choices {
		values[TunedKey.Of(name)] = string(choice)
	}
	return values
}

// A Difference is a setting that has two values. One is empty if the setting is off or not set.
type Difference struct {
	Name Key    `json:"name"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// Differences returns the differences between two results of [Settings.Values], sorted by key.
func Differences(old, now map[Key]string) []Difference {
	var changes []Difference
	for _, key := range keysOf(old, now) {
		if old[key] != now[key] {
			changes = append(changes, Difference{key, old[key], now[key]})
		}
	}
	return changes
}

func keysOf[K ~string, V comparable](a, b map[K]V) []K {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Merge joins two memories key by key. A key has their value if ours still has that of the
// base, and otherwise ours. For files without a common past, the base is [Default].
func Merge(base, ours, theirs Memory) Memory {
	was, merged, other := base.current(), ours.current(), theirs.current()
	for _, field := range scalars {
		if field.text(&merged) == field.text(&was) {
			field.copy(&merged, &other)
		}
	}
	merged.Renames = mergeEntries(was.Renames, merged.Renames, other.Renames)
	merged.Choices = mergeEntries(was.Choices, merged.Choices, other.Choices)
	merged.NoInline = slices.Sorted(maps.Keys(mergeEntries(setOf(was.NoInline), setOf(merged.NoInline), setOf(other.NoInline))))

	m := Memory{Settings: merged, Bars: map[string]Followed{}, Tuned: map[string]Tuned{}}
	for _, name := range merged.NoInline {
		a, b := ours.Bars[name], theirs.Bars[name]
		m.Bars[name] = Followed{Recorded: slices.Concat(a.Recorded, b.Recorded), Today: slices.Concat(a.Today, b.Today)}
	}
	for name, choice := range merged.Choices {
		m.Tuned[name] = theirs.Tuned[name]
		if ours.Settings.Choices[name] == choice {
			m.Tuned[name] = ours.Tuned[name]
		}
	}
	return m
}

// mergeEntries is like [Merge] for the entries of a map. It returns nil if none is left.
func mergeEntries[V comparable](base, ours, theirs map[string]V) map[string]V {
	var merged map[string]V
	for _, name := range keysOf(ours, theirs) {
		was, inBase := base[name]
		value, present := ours[name]
		if value == was && present == inBase {
			value, present = theirs[name]
		}
		if present {
			if merged == nil {
				merged = map[string]V{}
			}
			merged[name] = value
		}
	}
	return merged
}

func setOf(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}
