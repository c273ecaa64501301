package main

import (
	"cmp"
	"errors"
	"flag"
	"path/filepath"
	"time"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/check"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

// flags holds the command line. doc.go describes it.
type flags struct {
	opts                 bridge.Options
	inputs               []string
	output               string
	dryRun               bool
	off                  bool
	plain                *bool
	verbose, quiet, json bool
	markdown, html       string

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

	against string
	require bool
	limits  check.Limits
}

// A group is the flags under one heading of doc.go.
type group struct {
	heading string
	define  func(*flags, *flag.FlagSet)
}

var inputFlags = &group{"Input", func(f *flags, fs *flag.FlagSet) {
	fs.StringVar(&f.opts.Dir, "C", "", "")
	profileFlag(fs, "i", func(file string) { f.inputs = append(f.inputs, file) })
	fs.StringVar(&f.opts.Mod, "mod", "", "")
}}

var writingFlags = &group{"Writing", func(f *flags, fs *flag.FlagSet) {
	fileFlag(fs, "o", &f.output)
	fs.BoolVar(&f.dryRun, "n", false, "")
	fs.BoolVar(&f.opts.KeepLabels, "keep-labels", false, "")
}}

var oldCodeFlags = &group{"The profiled code", func(f *flags, fs *flag.FlagSet) {
	fs.StringVar(&f.opts.Old, "old", "", "")
	fileFlag(fs, "old-binary", &f.opts.OldBinary)
	fileFlag(fs, "binary", &f.opts.Binary)
}}

var settingsFlags = &group{"Settings", func(f *flags, fs *flag.FlagSet) {
	o := &f.opts
	fs.Func("tags", "", func(tags string) error { o.Tags = &tags; return nil })
	fs.StringVar(&o.GOOS, "goos", "", "")
	fs.StringVar(&o.GOARCH, "goarch", "", "")
	switchFlag(fs, "cgo", &o.CGOEnabled)
	fs.StringVar(&o.FIPS140, "fips140", "", "")
	fs.Func("rename", "", f.addRename)
	fs.Func("name-distance", "", f.setNameDistance)
	fs.Func("min-quality", "", f.setMinQuality)
	switchFlag(fs, "guess", &o.Guess)
	switchFlag(fs, "nested", &o.Nested)
	switchFlag(fs, "withhold", &o.Withhold)
	switchFlag(fs, "plain", &f.plain)
	fs.Func("noinline", "", f.addNoInline)
	switchFlag(fs, "compact", &o.Compact)
}}

var recordFlags = &group{"Record", func(f *flags, fs *flag.FlagSet) {
	// Package flag would repeat a bad value in its error, so those that may hold credentials are checked later.
	listFlag(fs, "url", &f.urls)
	listFlag(fs, "header", &f.headers)
	fs.Func("seconds", "", f.setSeconds)
	ageFlag(fs, "half-life", &f.halfLife)
	fs.BoolVar(&f.replace, "replace", false, "")
	listFlag(fs, "drop", &f.drop)
}}

var checkFlags = &group{"Check", func(f *flags, fs *flag.FlagSet) {
	f.limits = check.DefaultLimits
	percentFlag(fs, "max-stale", &f.limits.Stale)
	percentFlag(fs, "max-lost", &f.limits.Lost)
	percentFlag(fs, "max-decay", &f.limits.Decay)
	fs.BoolVar(&f.require, "require", false, "")
	ageFlag(fs, "max-age", &f.limits.Age)
	profileFlag(fs, "against", func(file string) { f.against = file })
	percentFlag(fs, "max-missing", &f.limits.Missing)
}}

var verifyFlags = &group{"Verify", func(f *flags, fs *flag.FlagSet) { fs.BoolVar(&f.off, "off", false, "") }}

var benchFlags = &group{"Bench", func(f *flags, fs *flag.FlagSet) { fileFlag(fs, "benchstat", &f.benchstat) }}

var tuneFlags = &group{"Tune", func(f *flags, fs *flag.FlagSet) { fs.BoolVar(&f.clear, "clear", false, "") }}

var workloadFlags = &group{"The workload", func(f *flags, fs *flag.FlagSet) {
	fs.Func("budget", "", func(text string) (err error) {
		if f.budget, err = time.ParseDuration(text); err != nil || f.budget <= 0 {
			return errors.New("want a duration above zero, as in 90s or 5m")
		}
		return nil
	})
	switchFlag(fs, "alternate", &f.alternate)
}}

var benchmarkFlags = &group{"Benchmarks", func(f *flags, fs *flag.FlagSet) {
	fs.Func("bench", "", f.setBenchmarks)
	fs.Func("in", "", f.addBenchmarkPackages)
}}

var reportFlags = &group{"Reports", func(f *flags, fs *flag.FlagSet) {
	f.defineTextReports(fs)
	fileFlag(fs, "html", &f.html)
	fs.BoolVar(&f.quiet, "q", false, "")
}}

var diffFlags = &group{"Diff", func(f *flags, fs *flag.FlagSet) {
	showFlags.define(f, fs)
	f.defineTextReports(fs)
}}

var showFlags = &group{"Show", func(f *flags, fs *flag.FlagSet) { fs.StringVar(&f.opts.Dir, "C", "", "") }}

func (f *flags) defineTextReports(fs *flag.FlagSet) {
	fs.BoolVar(&f.verbose, "v", false, "")
	fs.BoolVar(&f.json, "json", false, "")
	fileFlag(fs, "markdown", &f.markdown)
}

// path resolves a file named on the command line, which -C applies to.
func (f *flags) path(name string) string { return pgofile.From(f.opts.Dir, name) }

// absolute is like path, and returns an absolute one if the current folder is known.
func (f *flags) absolute(name string) string {
	path, _ := filepath.Abs(f.path(name))
	return cmp.Or(path, f.path(name))
}

// below returns the path from the working folder to a file that is named from the current one.
func (f *flags) below(file string) string {
	absolute, _ := filepath.Abs(file) // Without the current folder, no file is below it.
	relative, _ := filepath.Rel(f.absolute("."), absolute)
	return relative
}
