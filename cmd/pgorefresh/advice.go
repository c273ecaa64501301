package main

import (
	"errors"
	"fmt"
	"os/exec"

	"github.com/pgorefresh/pgorefresh/bridge"
)

// The library's errors and warnings name no flag. This file adds the flags.

// flagAdvice holds what goes before and after the text of each kind of problem.
var flagAdvice = map[bridge.ErrorKind]struct{ before, after string }{
	bridge.NoSymbols:         {after: " with -old-binary"},
	bridge.NoStartLines:      {after: " with -old or -old-binary"},
	bridge.Imprecise:         {after: " with -old-binary"},
	bridge.BadDrop:           {before: "-drop "},
	bridge.BadPlatform:       {after: " with -goos and -goarch"},
	bridge.BadBinary:         {before: "-binary: "},
	bridge.BadOld:            {before: "-old "},
	bridge.BadOldBinary:      {before: "-old-binary: "},
	bridge.BadRename:         {before: "-rename "},
	bridge.BadNoInline:       {before: "-noinline "},
	bridge.Withdrawn:         {after: " with -old"},
	bridge.UnverifiedRelease: {after: " with -plain"},
	bridge.WorseFit:          {after: " (-old, -tags, -goos)"},
}

// flagForVariable holds the flag that stands for each variable of the go command.
var flagForVariable = map[string]string{"GOOS": "-goos", "GOARCH": "-goarch", "CGO_ENABLED": "-cgo", "GOFLAGS": "-tags", "GOFIPS140": "-fips140"}

// withFlags returns a problem of the library with the flags that it is about.
// It returns any other error as it is.
func withFlags(err error) error {
	p, ok := errors.AsType[*bridge.Error](err)
	if !ok {
		return err
	}
	advice := flagAdvice[p.Kind]
	if errors.Is(err, exec.ErrNotFound) && p.Kind == bridge.BadCode {
		advice.after = ", or give -old-binary and -binary"
	}
	return fmt.Errorf("%s%w%s", advice.before, err, advice.after)
}

// warningsWithFlags returns the text of a report's warnings, with the flags that they are about.
func warningsWithFlags(r *bridge.Report) []string {
	var warnings []string
	for _, p := range r.Problems {
		text := withFlags(p).Error()
		switch p.Kind {
		case bridge.BadRename:
			text += fmt.Sprintf(", or forget it with -rename %s=%[1]s", p.Subject)
		case bridge.OtherEnvironment:
			text += " with " + flagForVariable[p.Subject]
		}
		warnings = append(warnings, text)
	}
	return warnings
}
