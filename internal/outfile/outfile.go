// Package outfile guards the files that -o and the report flags name, and writes the reports.
//
// An output replaces only an earlier output of its kind. That is checked before any work
// is done, so a refusal changes nothing.
package outfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

// A File is a file that an output flag names.
type File struct {
	Flag    string
	Name    string // as on the command line
	Path    string // with -C applied
	Profile bool   // it is to hold a profile, and not a report
}

func (f File) refuse(cause string) error {
	return fmt.Errorf("%s %s: %s; name another file", f.Flag, f.Name, cause)
}

// Inputs are the files that a run reads. An empty name is ignored.
type Inputs struct {
	Profiles, Executables []string
}

// Check returns an error if one of the files would destroy source, an input, another of them, or a file that
// has nothing to do with pgorefresh. Only a profile may replace the profile that it was made from.
func Check(files []File, inputs Inputs) error {
	for i, f := range files {
		isIt := func(other string) bool {
			return other != "" && (pgofile.SamePlace(f.Path, other) || pgofile.SameFile(f.Path, other))
		}
		switch {
		case isIt(os.DevNull):
			continue
		case f.Profile && pgofile.IsFolder(f.Path):
			return f.refuse("that is a folder; end its name with a slash to get a profile for each package there")
		case isSource(f.Path) || isSource(pgofile.Resolve(f.Path)):
			return f.refuse("the go command reads that file, so the output would replace source")
		case slices.ContainsFunc(inputs.Executables, isIt):
			return f.refuse("that file is an executable, which is an input")
		case !f.Profile && (pgofile.IsDefault(f.Path) || slices.ContainsFunc(inputs.Profiles, isIt)):
			return f.refuse("that file is a profile, which the report would destroy")
		case f.Profile && !f.replaceable():
			return f.refuse("that file is not a profile, and is replaced only if you remove it first")
		case !f.replaceable():
			return f.refuse("that file is not a report of pgorefresh, and is replaced only if you remove it first")
		}
		for _, earlier := range files[:i] {
			if isIt(earlier.Path) && (earlier.Profile || !isAppended(f.Path)) {
				return f.refuse(fmt.Sprintf("%s %s writes to the same file", earlier.Flag, earlier.Name))
			}
		}
	}
	return nil
}

// sourceName matches the names of the files that the go command reads; see "go help filetype".
var sourceName = regexp.MustCompile(`(?i)\.(go|c|cc|cpp|cxx|m|h|hh|hpp|hxx|f|for|f90|s|sx|swig|swigcxx|syso)$|(^|/)(go\.(mod|sum|work|work\.sum)|vendor/modules\.txt)$`)

func isSource(file string) bool { return sourceName.MatchString(filepath.ToSlash(file)) }

// reportStart matches the first reportStartSize bytes of a report.
var reportStart = regexp.MustCompile(`(?s)\A(### pgorefresh: |tool: pgorefresh\n|<!doctype html>.*<title>pgorefresh( · |<))`)

const reportStartSize = 4096

// replaceable reports whether a file holds nothing but an earlier output of its kind.
func (f File) replaceable() bool {
	if info, err := os.Stat(f.Path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return true
	}
	if f.Profile {
		return isProfile(f.Path)
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // it is only read
	start, err := io.ReadAll(io.LimitReader(file, reportStartSize))
	return err == nil && (reportStart.Match(start) || (isAppended(f.Path) && !isProfile(f.Path)))
}

// isAppended reports whether a report is added to the end of a file and does not
// replace it. That goes for a step's summary in GitHub Actions, which other commands write to
// as well, and for standard output and standard error, which already hold this run's messages.
func isAppended(path string) bool {
	summary := os.Getenv("GITHUB_STEP_SUMMARY")
	return (summary != "" && pgofile.SamePlace(path, summary)) || IsOpenAs(os.Stdout, path) || IsOpenAs(os.Stderr, path)
}

// IsOpenAs reports whether w is the open file that path names.
func IsOpenAs(w io.Writer, path string) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	open, openErr := f.Stat()
	named, namedErr := os.Stat(path)
	return openErr == nil && namedErr == nil && os.SameFile(open, named)
}

// WriteReport writes to a file that [Check] has accepted.
func (f File) WriteReport(data []byte) error {
	mode := os.O_TRUNC
	if isAppended(f.Path) {
		mode = os.O_APPEND
	}
	file, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err == nil {
		_, err = file.Write(data)
		err = errors.Join(err, file.Close())
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%w; name a file in a folder that exists, is writable and has space", cause.Err)
	}
	return err
}

func isProfile(path string) bool {
	_, err := pgofile.Read(path)
	return err == nil
}
