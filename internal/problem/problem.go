// Package problem gives errors and warnings a type.
//
// The text of a problem names no command-line flag, because programs call the
// library too. The command adds the flags, going by the problem's [Kind].
package problem

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"
)

// A Kind says what a problem is about. Package bridge exports the kinds, and
// describes each.
type Kind string

// The kinds of problem.
const (
	BadProfile        Kind = "bad-profile"
	NoSymbols         Kind = "no-symbols"
	NoStartLines      Kind = "no-start-lines"
	Imprecise         Kind = "imprecise"
	BadDrop           Kind = "bad-drop"
	BadHalfLife       Kind = "bad-half-life"
	Unrelated         Kind = "unrelated"
	Misdated          Kind = "misdated"
	NewerFormat       Kind = "newer-format"
	EditedElsewhere   Kind = "edited-elsewhere"
	Repeated          Kind = "repeated"
	BadCode           Kind = "bad-code"
	BadPlatform       Kind = "bad-platform"
	BadSetting        Kind = "bad-setting"
	BadBinary         Kind = "bad-binary"
	BadOld            Kind = "bad-old"
	BadOldBinary      Kind = "bad-old-binary"
	BadRename         Kind = "bad-rename"
	BadNoInline       Kind = "bad-noinline"
	NoOldCode         Kind = "no-old-code"
	UnverifiedRelease Kind = "unverified-release"
	Withdrawn         Kind = "withdrawn"
	OtherEnvironment  Kind = "other-environment"
	WorseFit          Kind = "worse-fit"

	// These are the command's, and the library has no such problems.
	Usage      Kind = "usage"       // a mistake on the command line
	SharedFile Kind = "shared-file" // several commands have one profile
)

// An Error is a failure or a warning.
type Error struct {
	Kind Kind

	// Subject is the recorded name that a warning of kind BadRename is about, or
	// the variable for OtherEnvironment.
	Subject string

	// Err says what is wrong and what to do about it.
	Err error

	inputs *[]int // a pointer, so that errors can be compared
}

// Inputs returns the indexes of the inputs that e is about, or nil if it is about all of them.
func (e *Error) Inputs() []int {
	if e.inputs == nil {
		return nil
	}
	return *e.inputs
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Newf returns a problem whose text is formatted as by [fmt.Errorf].
func Newf(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Err: fmt.Errorf(format, args...)}
}

// Wrap gives an error a kind. It returns err itself if that is nil, already has
// a kind, or comes from a context that has ended.
func Wrap(kind Kind, err error) error {
	_, hasKind := errors.AsType[*Error](err)
	if err == nil || hasKind || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return &Error{Kind: kind, Err: err}
}

// About returns a copy of e that is about the given inputs.
func About(e *Error, inputs []int) *Error {
	own := *e
	own.inputs = &inputs
	return &own
}

// ErrInternal is the cause of every error that [Internal] returns.
var ErrInternal = errors.New("internal error")

// Internal returns the error for a panic with the given text. It must be called while
// the panic is being recovered, so that it can name the function that failed.
func Internal(cause string) error {
	const depth = 32
	pcs := make([]uintptr, depth)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs)])
	// The function that failed is the first outside the runtime that comes after runtime.gopanic.
	panicked := false
	frame, more := frames.Next()
	for ; more && (!panicked || strings.HasPrefix(frame.Function, "runtime.")); frame, more = frames.Next() {
		panicked = panicked || frame.Function == "runtime.gopanic"
	}
	return fmt.Errorf("%w in %s, line %d: %s; please report it", ErrInternal, path.Base(frame.Function), frame.Line, cause)
}

// MarshalText returns the text of e, which stands for it in JSON.
func (e *Error) MarshalText() ([]byte, error) { return []byte(e.Error()), nil }

// Usagef returns an error of the kind [Usage].
func Usagef(format string, args ...any) error { return Newf(Usage, format, args...) }

// UnmarshalText lets a program read a report back from JSON. The kind is not part of that.
func (e *Error) UnmarshalText(text []byte) error {
	e.Err = errors.New(string(text))
	return nil
}
