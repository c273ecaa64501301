package settings

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/quality"
)

// Flags are the settings that one run names. Each is nil or empty unless it is named.
// Package bridge describes them, as fields of its Options.
type Flags struct {
	Go                               gocmd.Command
	NameDistance                     *int
	MinQuality                       *quality.Quality
	Guess, Nested, Withhold, Compact *bool
	HalfLife                         time.Duration
	Renames                          map[string]string
	NoInline                         map[string]bool
	Choices                          map[string]Choice
}

// Sources are all the places that settings come from.
type Sources struct {
	Flags Flags
	File  *Memory // nil at the first refresh

	// Recorded is the platform that the recordings were taken on, as far as they tell.
	// It stands in for File.
	Recorded gocmd.Command

	// Environment holds what the user's shell sets. It yields to the file, since a committed profile must
	// not depend on one person's shell. If ForThisShell is set, as for -o, it overrules the file.
	Environment  gocmd.Command
	ForThisShell bool
}

// Resolved holds the settings of one refresh.
type Resolved struct {
	// Memory has the settings, with what the file knew of the functions that they name.
	// Its target is empty, since the go command has the last word on that.
	Memory

	// Go is the command that loads the program. It leaves open what no source has chosen.
	Go gocmd.Command

	// Notes name the settings of the environment that do not apply.
	Notes []*problem.Error
}

// Resolve takes each setting from the flags, or else from the file, the environment or the defaults.
func Resolve(from Sources) (Resolved, error) {
	file, flags := Memory{Settings: Default()}, from.Flags
	if from.File != nil {
		file = *from.File
	}
	r := Resolved{Memory: Memory{Settings: file.current(), Bars: file.Bars, Tuned: file.Tuned}}
	r.Go, r.Notes = from.command()

	s := &r.Settings
	s.Target = gocmd.Target{}
	override(&s.NameDistance, flags.NameDistance)
	override(&s.MinQuality, flags.MinQuality)
	override(&s.Guess, flags.Guess)
	override(&s.Nested, flags.Nested)
	override(&s.Withhold, flags.Withhold)
	override(&s.Compact, flags.Compact)
	s.HalfLife = cmp.Or(flags.HalfLife, s.HalfLife)
	s.Renames = withRenames(s.Renames, flags.Renames)
	var err error
	if s.NoInline, err = withBars(file, flags.NoInline); err != nil {
		return r, err
	}
	if flags.Choices != nil {
		r.Tuned = nil // The choices are made for the functions as they are now.
		if s.Choices, err = checkedChoices(flags.Choices); err != nil {
			return r, err
		}
	}
	if s.MinQuality > quality.Precise {
		return r, problem.Newf(problem.BadSetting, "the least quality cannot be %v: use precise, adjusted or guessed", s.MinQuality)
	}
	return r, nil
}

func override[T int | bool | quality.Quality](setting, given *T) {
	if given != nil {
		*setting = *given
	}
}

// command chooses the platform and the tags. It returns a note for each variable that it overrules.
func (from Sources) command() (gocmd.Command, []*problem.Error) {
	remembered := from.Recorded
	if from.File != nil {
		remembered = from.File.Settings.Command()
		if from.File.FirstFormat && from.File.Settings.FIPS140 == "" {
			remembered.FIPS140 = ""
		}
	}
	inShell := from.Flags.Go.Or(from.Environment)
	if from.ForThisShell {
		return inShell.Or(remembered), nil
	}
	chosen := from.Flags.Go.Or(remembered).Or(from.Environment)
	chosen.CGOEnabled = cmp.Or(chosen.CGOEnabled, from.Environment.CGOEnabled)

	used, asked := chosen.Target(), inShell.Or(chosen).Target()
	var notes []*problem.Error
	for _, v := range []struct{ name, asked, used string }{
		{"GOOS", asked.GOOS, used.GOOS},
		{"GOARCH", asked.GOARCH, used.GOARCH},
		{"CGO_ENABLED", cmp.Or(asked.CGOEnabled, used.CGOEnabled), used.CGOEnabled},
		{"GOFLAGS", "-tags=" + asked.Tags, "-tags=" + used.Tags},
		{"GOFIPS140", cmp.Or(asked.FIPS140, gocmd.FIPSOff), cmp.Or(used.FIPS140, gocmd.FIPSOff)},
	} {
		if v.asked != v.used {
			note := problem.Newf(problem.OtherEnvironment, "the environment has %[1]s=%[2]s, but the profile keeps %[1]s=%[3]s; to change that, set it", v.name, v.asked, v.used)
			note.Subject = v.name
			notes = append(notes, note)
		}
	}
	return chosen, notes
}

// withRenames returns the remembered renames with the given ones. A name that is mapped to itself is forgotten.
func withRenames(remembered, given map[string]string) map[string]string {
	renames := map[string]string{}
	maps.Copy(renames, remembered)
	for from, to := range given {
		renames[linkname.Key(from)] = linkname.Key(to)
	}
	maps.DeleteFunc(renames, func(from, to string) bool { return from == to })
	return renames
}

// withBars returns the sorted names of the functions that -noinline bars. "-noinline f=false" takes any name that the function has had.
func withBars(file Memory, given map[string]bool) ([]string, error) {
	barred := setOf(file.Settings.NoInline)
	for _, full := range slices.Sorted(maps.Keys(given)) {
		name := linkname.Key(full)
		if given[full] {
			barred[name] = true
			continue
		}
		before := len(barred)
		maps.DeleteFunc(barred, func(bar string, _ bool) bool {
			return bar == name || slices.Contains(file.Bars[bar].Today, name) || slices.Contains(file.Bars[bar].Recorded, name)
		})
		if len(barred) == before {
			return nil, problem.Newf(problem.BadNoInline, "%s: there is no such bar to forget, only %q; a bar that came with a recording stays as long as that",
				name, slices.Sorted(maps.Keys(barred)))
		}
	}
	return slices.Sorted(maps.Keys(barred)), nil
}

// checkedChoices returns the choices to store.
func checkedChoices(given map[string]Choice) (map[string]Choice, error) {
	choices := map[string]Choice{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		choice := given[name]
		if !slices.Contains(Choices, choice) {
			return nil, problem.Newf(problem.BadSetting, "%s cannot have the choice %q: use one of %q", name, choice, Choices)
		}
		if choice != Usual {
			choices[linkname.Key(name)] = choice
		}
	}
	return choices, nil
}

// Names reports whether the flags set a setting. A new platform also sets -cgo, whose default depends on it.
func (f Flags) Names(key Key) bool {
	platform := f.Go.GOOS != "" || f.Go.GOARCH != ""
	return map[Key]bool{
		"-goos": f.Go.GOOS != "", "-goarch": f.Go.GOARCH != "", "-cgo": f.Go.CGOEnabled != "" || platform,
		"-tags": f.Go.Tags != "", "-fips140": f.Go.FIPS140 != "",
		"-name-distance": f.NameDistance != nil, "-min-quality": f.MinQuality != nil,
		"-guess": f.Guess != nil, "-nested": f.Nested != nil, "-withhold": f.Withhold != nil, "-compact": f.Compact != nil,
		"-half-life": f.HalfLife != 0, RenameKey: f.Renames != nil, NoInlineKey: f.NoInline != nil, TunedKey: f.Choices != nil,
	}[key.Flag()]
}
