package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/report"
	"github.com/pgorefresh/pgorefresh/match"
)

// flags holds the command line. doc.go describes it.
type flags struct {
	opts              bridge.Options
	inputs            []string
	output            string
	dryRun            bool
	off, plain        bool
	maxStale, maxLost float64
	verbose, json     bool
	markdown, html    string

	benchmarks string
	in         []string
	budget     time.Duration // 0 for the subcommand's default
	alternate  *bool
	benchstat  string
	clear      bool

	urls, headers []string
	seconds       int           // 0 for the default
	halfLife      time.Duration // 0 for what the profile remembers
	replace       bool
	drop          []string

	against    string
	maxMissing float64
	maxAge     time.Duration // 0 for no limit
}

// defaultMaxStale lets small edits pass check, since each rewritten profile
// makes the go command recompile everything.
const defaultMaxStale = 5

func (f *flags) set() *flag.FlagSet {
	fs := flag.NewFlagSet("pgorefresh", flag.ContinueOnError)
	fs.SetOutput(io.Discard)
	o := &f.opts
	for name, value := range map[string]*string{
		"C": &o.Dir, "mod": &o.Mod, "old": &o.Old, "goos": &o.GOOS, "goarch": &o.GOARCH, "fips140": &o.FIPS140,
	} {
		fs.StringVar(value, name, "", "")
	}
	for name, value := range map[string]*string{
		"o": &f.output, "old-binary": &o.OldBinary, "binary": &o.Binary, "markdown": &f.markdown, "html": &f.html, "benchstat": &f.benchstat,
	} {
		fileFlag(fs, name, func(file string) { *value = file })
	}
	for name, value := range map[string]*bool{"n": &f.dryRun, "v": &f.verbose, "json": &f.json, "plain": &f.plain, "off": &f.off, "clear": &f.clear, "replace": &f.replace} {
		fs.BoolVar(value, name, false, "")
	}
	for name, value := range map[string]**bool{
		"guess": &o.Guess, "nested": &o.Nested, "withhold": &o.Withhold, "compact": &o.Compact, "cgo": &o.CGOEnabled, "alternate": &f.alternate,
	} {
		fs.BoolFunc(name, "", func(text string) error {
			on, err := strconv.ParseBool(text)
			*value = &on
			if err != nil {
				return errors.New("want true or false")
			}
			return nil
		})
	}
	f.maxStale, f.maxLost, f.maxMissing = defaultMaxStale, report.DefaultMaxLost, defaultMaxMissing
	for name, value := range map[string]*float64{"max-stale": &f.maxStale, "max-lost": &f.maxLost, "max-missing": &f.maxMissing} {
		fs.Func(name, "", func(text string) (err error) {
			if *value, err = strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64); err != nil || !(0 <= *value && *value <= 100) {
				return errors.New("want a percentage from 0 to 100")
			}
			return nil
		})
	}
	profileFlag(fs, "i", func(file string) { f.inputs = append(f.inputs, file) })
	profileFlag(fs, "against", func(file string) { f.against = file })
	fs.Func("tags", "", func(tags string) error { o.Tags = &tags; return nil })
	fs.Func("name-distance", "", func(text string) error {
		n, err := strconv.Atoi(text)
		o.NameDistance = &n
		if err != nil || n < 0 {
			return errors.New("want a number of edits, 0 or more")
		}
		return nil
	})
	fs.Func("min-quality", "", func(text string) error {
		o.MinQuality = new(match.Quality)
		if o.MinQuality.UnmarshalText([]byte(text)) != nil || *o.MinQuality > match.Precise {
			return errors.New("want precise, adjusted or guessed")
		}
		return nil
	})
	fs.Func("noinline", "", func(text string) error {
		name, value, _ := strings.Cut(text, "=")
		barred, err := strconv.ParseBool(cmp.Or(value, "true"))
		if err != nil || name == "" || strings.HasPrefix(name, "-") {
			return errors.New("want a function, as in main.(*Conn).flush, with =false to forget it")
		}
		if o.NoInline == nil {
			o.NoInline = map[string]bool{}
		}
		o.NoInline[strings.TrimPrefix(name, recording.BarredPrefix)] = barred
		return nil
	})
	fs.Func("rename", "", func(text string) error {
		from, to, ok := strings.Cut(text, "=")
		if !ok || from == "" {
			return errors.New("want old=new, as in main.parse=main.(*Parser).Parse")
		}
		if o.Renames == nil {
			o.Renames = map[string]string{}
		}
		o.Renames[from] = to
		return nil
	})
	f.setWorkload(fs)
	f.setRecording(fs)
	return fs
}

func (f *flags) setWorkload(fs *flag.FlagSet) {
	fs.Func("bench", "", func(pattern string) error {
		if _, err := regexp.Compile(pattern); err != nil || pattern == "" || strings.HasPrefix(pattern, "-") {
			return errors.New("want a regular expression, as in -bench . or -bench Parse")
		}
		f.benchmarks = pattern
		return nil
	})
	fs.Func("in", "", func(list string) error {
		patterns := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
		if len(patterns) == 0 || strings.HasPrefix(list, "-") {
			return errors.New("want packages, as in -in ./parser")
		}
		f.in = append(f.in, patterns...)
		return nil
	})
	durationFlag(fs, "budget", &f.budget)
}

func (f *flags) setRecording(fs *flag.FlagSet) {
	// Package flag would repeat a bad value in its error, so those that may hold credentials are checked later.
	for name, list := range map[string]*[]string{"url": &f.urls, "header": &f.headers, "drop": &f.drop} {
		fs.Func(name, "", func(text string) error {
			*list = append(*list, text)
			return nil
		})
	}
	fs.Func("seconds", "", func(text string) (err error) {
		const day = 24 * 60 * 60
		if f.seconds, err = strconv.Atoi(strings.TrimSuffix(text, "s")); err != nil || f.seconds <= 0 || f.seconds > day {
			return errors.New("want a whole number of seconds, from 1 to a day")
		}
		return nil
	})
	durationFlag(fs, "half-life", &f.halfLife)
	durationFlag(fs, "max-age", &f.maxAge)
}

// durationFlag stores a positive duration, which may also be a number of days or weeks.
func durationFlag(fs *flag.FlagSet, name string, value *time.Duration) {
	fs.Func(name, "", func(text string) (err error) {
		for suffix, hours := range map[string]float64{"d": 24, "w": 7 * 24} {
			if n, err := strconv.ParseFloat(strings.TrimSuffix(text, suffix), 64); err == nil && strings.HasSuffix(text, suffix) {
				text = fmt.Sprintf("%fh", n*hours)
			}
		}
		if *value, err = time.ParseDuration(text); err != nil || *value <= 0 {
			return errors.New("want a duration above zero, as in 90s, 5m, 12h or 30d")
		}
		return nil
	})
}

// path resolves a file named on the command line, which -C applies to.
func (f *flags) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.opts.Dir, name)
}
