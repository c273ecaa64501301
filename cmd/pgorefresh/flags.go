package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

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

	benchmarks string
	in         []string
	budget     time.Duration // 0 for the subcommand's default
	alternate  *bool
	benchstat  string
	clear      bool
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
	for name, value := range map[string]*bool{"n": &f.dryRun, "v": &f.verbose, "json": &f.json, "plain": &f.plain, "off": &f.off, "clear": &f.clear} {
		fs.BoolVar(value, name, false, "")
	}
	for name, value := range map[string]**bool{
		"guess": &o.Guess, "nested": &o.Nested, "withhold": &o.Withhold, "compact": &o.Compact, "cgo": &o.CGOEnabled, "alternate": &f.alternate,
	} {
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
	f.setWorkload(fs)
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
	fs.Func("budget", "", func(text string) (err error) {
		if f.budget, err = time.ParseDuration(text); err != nil || f.budget <= 0 {
			return errors.New("want a duration, as in 90s or 5m")
		}
		return nil
	})
}

// parse reads the command line. Flags may stand before the subcommand, after it and
// among the arguments.
func (c *command) parse(args []string) error {
	if len(args) == 1 && (args[0] == "-version" || args[0] == "--version") {
		c.name = "version"
		return nil
	}
	fs := c.set()
	for len(args) > 0 {
		err := fs.Parse(args)
		if errors.Is(err, flag.ErrHelp) {
			return err
		}
		if err != nil {
			return usageError{err}
		}
		rest := fs.Args()
		parsed := args[:len(args)-len(rest)]
		if subcommands()[c.name].runsProgram() && len(parsed) > 0 && parsed[len(parsed)-1] == "--" {
			c.programArgs = append([]string{}, rest...)
			break
		}
		if args = rest; len(args) > 0 {
			c.addArgument(args[0])
			args = args[1:]
		}
	}
	c.name = cmp.Or(c.name, "refresh")
	if err := c.checkFlagsApply(fs); err != nil {
		return err
	}
	if dir := c.opts.Dir; dir != "" {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return fmt.Errorf("-C %s: no such folder; give the folder of the main package or its module", dir)
		}
	}
	// Without Detail, a profile that is up to date has no renames or modules to list.
	c.opts.Detail = c.json || c.verbose || c.html != "" || c.markdown != ""
	c.opts.Workspace = new(bridge.Workspace)
	return nil
}

// addArgument takes a word that is no flag. The first may name the subcommand.
func (c *command) addArgument(word string) {
	_, known := subcommands()[word]
	if c.name == "" && c.args == nil && (known || word == "help" || word == "version") {
		c.name = word
		return
	}
	c.args = append(c.args, word)
}

// checkFlagsApply refuses a flag of another subcommand.
func (c *command) checkFlagsApply(fs *flag.FlagSet) (err error) {
	s, ok := subcommands()[c.name]
	fs.Visit(func(f *flag.Flag) {
		if !ok || s.takes(f.Name) {
			return
		}
		takers := slices.DeleteFunc(slices.Sorted(maps.Keys(subcommands())), func(name string) bool { return !subcommands()[name].takes(f.Name) })
		err = usagef("%s takes no -%s, which is for %s", c.name, f.Name, strings.Join(takers, ", "))
	})
	return err
}

// path resolves a file named on the command line, which -C applies to.
func (f *flags) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.opts.Dir, name)
}
