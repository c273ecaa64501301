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
	events := &buildEvents{w: w}
	cmd := c.Prepare(ctx, []string{"GOTMPDIR=" + work}, args...)
	cmd.Stdout, cmd.Stderr = events, &stderr
	if err := cmd.Run(); err != nil {
		return Explain(ctx, "build", cmp.Or(events.failure, stderr.String()), err)
	}
	return nil
}

// buildEvents reads the lines of "go build -json", which alone tell an error
// from the compiler's other messages.
type buildEvents struct {
	w       io.Writer
	partial []byte // the start of a line whose end has not been written yet
	last    string // the output of the last event
	failure string // the first message of the first package that failed
}

func (b *buildEvents) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		b.partial = append(b.partial, line...)
		if !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		var event struct{ Action, Output string }
		if err := json.Unmarshal(b.partial, &event); err != nil {
			return 0, fmt.Errorf("reading the output of go build: %w", err)
		}
		if event.Action == "build-fail" && b.failure == "" {
			for message := range strings.Lines(b.last) {
				b.failure = message
				if !strings.HasPrefix(message, "# ") {
					break
				}
			}
		}
		b.partial, b.last = b.partial[:0], event.Output
		if _, err := io.WriteString(b.w, event.Output); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
