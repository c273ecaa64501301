package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/report"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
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
		"o": &f.output, "old-binary": &o.OldBinary, "binary": &o.Binary, "markdown": &f.markdown, "html": &f.html,
	} {
		fileFlag(fs, name, func(file string) { *value = file })
	}
	for name, value := range map[string]*bool{"n": &f.dryRun, "v": &f.verbose, "json": &f.json, "plain": &f.plain, "off": &f.off} {
		fs.BoolVar(value, name, false, "")
	}
	for name, value := range map[string]**bool{"guess": &o.Guess, "nested": &o.Nested, "withhold": &o.Withhold, "compact": &o.Compact, "cgo": &o.CGOEnabled} {
		fs.BoolFunc(name, "", func(text string) error {
			on, err := strconv.ParseBool(text)
			if *value = &on; err != nil {
				return errors.New("want true or false")
			}
			return nil
		})
	}
	f.maxStale, f.maxLost = defaultMaxStale, report.DefaultMaxLost
	for name, value := range map[string]*float64{"max-stale": &f.maxStale, "max-lost": &f.maxLost} {
		fs.Func(name, "", func(text string) (err error) {
			if *value, err = strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64); err != nil || !(0 <= *value && *value <= 100) {
				return errors.New("want a percentage from 0 to 100")
			}
			return nil
		})
	}
	fileFlag(fs, "i", func(file string) { f.inputs = append(f.inputs, file) })
	fs.Func("tags", "", func(tags string) error { o.Tags = &tags; return nil })
	fs.Func("name-distance", "", func(text string) error {
		n, err := strconv.Atoi(text)
		if o.NameDistance = &n; err != nil || n < 0 {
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
	return fs
}

// parse reads the command line and returns the subcommand. Flags may stand
// before it, after it and among the arguments.
func (c *command) parse(args []string) (name string, err error) {
	if len(args) == 1 && (args[0] == "-version" || args[0] == "--version") {
		return "version", nil
	}
	fs := c.set()
	for len(args) > 0 {
		if err := fs.Parse(args); errors.Is(err, flag.ErrHelp) {
			return "", err
		} else if err != nil {
			return "", usageError{err}
		}
		if args = fs.Args(); len(args) > 0 {
			c.args, args = append(c.args, args[0]), args[1:]
		}
	}
	name = "refresh"
	if len(c.args) > 0 && (subcommands()[c.args[0]] != nil || c.args[0] == "help" || c.args[0] == "version") {
		name, c.args = c.args[0], c.args[1:]
	}
	if c.output != "" && name != "refresh" {
		return "", usagef("%s writes no profile, so it takes no -o", name)
	}
	if c.off && name != "verify" {
		return "", usagef("%s builds nothing, so it takes no -off", name)
	}
	if dir := c.opts.Dir; dir != "" {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return "", fmt.Errorf("-C %s: no such folder; give the folder of the main package or its module", dir)
		}
	}
	// Without Detail, a profile that is up to date has no renames or modules to list.
	c.opts.Detail = c.json || c.verbose || c.html != "" || c.markdown != ""
	c.opts.Workspace = new(bridge.Workspace)
	return name, nil
}

// path resolves a file named on the command line, which -C applies to.
func (f *flags) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.opts.Dir, name)
}
