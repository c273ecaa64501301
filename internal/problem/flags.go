package problem

import (
	"errors"
	"fmt"
	"os/exec"
)

// The text of a problem names no flag. This file adds the flags, for the command.

// flagAdvice holds what goes before and after the text of each kind of problem.
var flagAdvice = map[Kind]struct{ before, after string }{
	NoSymbols:         {after: " with -old-binary"},
	NoStartLines:      {after: " with -old or -old-binary"},
	Imprecise:         {after: " with -old-binary"},
	BadDrop:           {before: "-drop "},
	BadHalfLife:       {before: "-half-life "},
	BadPlatform:       {after: " with -goos and -goarch"},
	BadBinary:         {before: "-binary: "},
	BadOld:            {before: "-old "},
	BadOldBinary:      {before: "-old-binary: "},
	BadRename:         {before: "-rename "},
	BadNoInline:       {before: "-noinline "},
	Withdrawn:         {after: " with -old"},
	UnverifiedRelease: {after: " with -plain"},
	WorseFit:          {after: " (-old, -tags, -goos)"},
}

// flagForVariable holds the flag that stands for each variable of the go command.
var flagForVariable = map[string]string{"GOOS": "-goos", "GOARCH": "-goarch", "CGO_ENABLED": "-cgo", "GOFLAGS": "-tags", "GOFIPS140": "-fips140"}

// WithFlags returns a problem with the flags that it is about. It returns any other error as it is.
func WithFlags(err error) error {
	p, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	advice := flagAdvice[p.Kind]
	switch {
	case p.Kind == BadCode && errors.Is(err, exec.ErrNotFound):
		advice.after = ", or give -old-binary and -binary"
	case p.Kind == OtherEnvironment && p.Subject != "":
		advice.after = " with " + flagForVariable[p.Subject]
	case p.Kind == BadRename && p.Subject != "":
		advice.after = fmt.Sprintf(", or forget it with -rename %s=%[1]s", p.Subject)
	}
	return fmt.Errorf("%s%w%s", advice.before, err, advice.after)
}
