package gocmd

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

// Build compiles a package with the given profile and flags for every package's compiler,
// and copies what the compiler prints to w. It trims paths, so that copies of a module share
// the build cache. A relative name of the executable is resolved in c.Dir. The profile "off" builds without PGO.
func (c Command) Build(ctx context.Context, executable, pkg, profile, gcflags string, w io.Writer) error {
	args := append(c.Args("build"), "-json", "-trimpath", "-buildvcs=false", "-o", executable, "-pgo="+profile, "-gcflags=all="+gcflags, "--", pkg)
	// An interrupted go command leaves its work folder behind, so give it one to remove.
	work, err := os.MkdirTemp("", "pgorefresh-build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work) //nolint:errcheck // nothing is lost with it
	var stderr bytes.Buffer
	cmd := c.Prepare(ctx, []string{"GOTMPDIR=" + work}, args...)
	cmd.Stderr = &stderr
	events, err := cmd.StdoutPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return Explain(ctx, "build", "", err)
	}
	failure, err := copyMessages(w, events)
	_, _ = io.Copy(io.Discard, events) // so that the command can end
	if err = cmp.Or(err, cmd.Wait()); err != nil {
		return Explain(ctx, "build", cmp.Or(failure, stderr.String()), err)
	}
	return nil
}

// copyMessages copies the compiler's messages from the output of "go build -json". That alone tells an
// error from the other messages. It returns the first message of the first package that failed.
func copyMessages(w io.Writer, events io.Reader) (failure string, err error) {
	last := ""
	for dec := json.NewDecoder(events); dec.More() && err == nil; {
		var event struct{ Action, Output string }
		if err := dec.Decode(&event); err != nil {
			return failure, fmt.Errorf("reading the output of go build: %w", err)
		}
		if event.Action == "build-fail" && failure == "" {
			for failure = range strings.Lines(last) {
				if !strings.HasPrefix(failure, "# ") { // Such a line only names the package.
					break
				}
			}
		}
		last = event.Output
		_, err = io.WriteString(w, last)
	}
	return failure, err
}
