package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
)

// This file reads the values of flags.

// fileFlag stores a file's name.
func fileFlag(fs *flag.FlagSet, name string, value *string) {
	fs.Func(name, "", func(file string) error {
		*value = file
		return checkFileName(file)
	})
}

// profileFlag is like fileFlag, and also takes the name of standard input.
func profileFlag(fs *flag.FlagSet, name string, set func(string)) {
	fs.Func(name, "", func(file string) error {
		if set(file); file == stdinName {
			return nil
		}
		return checkFileName(file)
	})
}

// checkFileName refuses what looks like a flag, since "-html -n" would otherwise drop the -n and rewrite the profile.
func checkFileName(file string) error {
	if strings.HasPrefix(file, "-") {
		return errors.New("want a file's name; write ./" + file + " if that is one")
	}
	return nil
}

func listFlag(fs *flag.FlagSet, name string, list *[]string) {
	fs.Func(name, "", func(text string) error {
		*list = append(*list, text)
		return nil
	})
}

// switchFlag stores a boolean that stays nil unless it is given.
func switchFlag(fs *flag.FlagSet, name string, value **bool) {
	fs.BoolFunc(name, "", func(text string) error {
		on, err := strconv.ParseBool(text)
		if *value = &on; err != nil {
			return errors.New("want true or false")
		}
		return nil
	})
}

func percentFlag(fs *flag.FlagSet, name string, value *float64) {
	fs.Func(name, "", func(text string) (err error) {
		if *value, err = strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64); err != nil || !(0 <= *value && *value <= 100) {
			return errors.New("want a percentage from 0 to 100")
		}
		return nil
	})
}

// ageFlag stores a positive duration, which may be a number of days or weeks. It
// refuses a number of minutes, since whoever gives 3m for an age means months.
func ageFlag(fs *flag.FlagSet, name string, value *time.Duration) {
	fs.Func(name, "", func(text string) (err error) {
		for suffix, hours := range map[string]float64{"d": 24, "w": 7 * 24} {
			if n, err := strconv.ParseFloat(strings.TrimSuffix(text, suffix), 64); err == nil && strings.HasSuffix(text, suffix) {
				text = fmt.Sprintf("%fh", n*hours)
			}
		}
		*value, err = time.ParseDuration(text)
		if err != nil || *value <= 0 || (strings.HasSuffix(text, "m") && *value < time.Hour) {
			return errors.New("want days or weeks, as in 90d or 13w for three months")
		}
		return nil
	})
}

func (f *flags) addRename(text string) error {
	from, to, ok := strings.Cut(text, "=")
	if !ok || from == "" {
		return errors.New("want old=new, as in main.parse=main.(*Parser).Parse")
	}
	if f.opts.Renames == nil {
		f.opts.Renames = map[string]string{}
	}
	f.opts.Renames[from] = to
	return nil
}

func (f *flags) addNoInline(text string) error {
	name, value, _ := strings.Cut(text, "=")
	barred, err := strconv.ParseBool(cmp.Or(value, "true"))
	if err != nil || name == "" || strings.HasPrefix(name, "-") {
		return errors.New("want a function, as in main.(*Conn).flush, with =false to forget it")
	}
	if f.opts.NoInline == nil {
		f.opts.NoInline = map[string]bool{}
	}
	f.opts.NoInline[linkname.Unbarred(name)] = barred
	return nil
}

func (f *flags) setNameDistance(text string) error {
	n, err := strconv.Atoi(text)
	if f.opts.NameDistance = &n; err != nil || n < 0 {
		return errors.New("want a number of edits, 0 or more")
	}
	return nil
}

func (f *flags) setMinQuality(text string) error {
	q := new(match.Quality)
	if f.opts.MinQuality = q; q.UnmarshalText([]byte(text)) != nil || *q > match.Precise {
		return errors.New("want precise, adjusted or guessed")
	}
	return nil
}

func (f *flags) setSeconds(text string) (err error) {
	const day = 24 * 60 * 60
	if f.seconds, err = strconv.Atoi(strings.TrimSuffix(text, "s")); err != nil || f.seconds <= 0 || f.seconds > day {
		return errors.New("want a whole number of seconds, from 1 to a day")
	}
	return nil
}

func (f *flags) setBenchmarks(pattern string) error {
	if _, err := regexp.Compile(pattern); err != nil || pattern == "" || strings.HasPrefix(pattern, "-") {
		return errors.New("want a regular expression, as in -bench . or -bench Parse")
	}
	f.benchmarks = pattern
	return nil
}

func (f *flags) addBenchmarkPackages(list string) error {
	patterns := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	if len(patterns) == 0 || strings.HasPrefix(list, "-") {
		return errors.New("want packages, as in -in ./parser")
	}
	f.in = append(f.in, patterns...)
	return nil
}
