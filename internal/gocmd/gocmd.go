// Package gocmd starts the go command, and words its failures. Package gotool is
// built on it, and so are the builds that measure a program.
package gocmd

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A Command has the fields of a gotool.Command, which converts to it.
type Command struct {
	Dir          string
	Tags         string
	Mod          string
	GOOS, GOARCH string
	CGOEnabled   string
	FIPS140      string
	Work         string
}

// Args returns the first arguments for a verb that takes build flags.
func (c Command) Args(verb string) []string {
	args := []string{verb}
	if c.Tags != "" {
		args = append(args, "-tags="+c.Tags)
	}
	if c.Mod != "" {
		args = append(args, "-mod="+c.Mod)
	}
	return args
}

// stopDelay is how long an interrupted go command may take to stop its own children.
const stopDelay = 2 * time.Second

// Prepare returns the go command with more environment variables. When ctx ends, it is interrupted.
func (c Command) Prepare(ctx context.Context, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = c.Dir
	cmd.Env = append(cmd.Environ(), env...)
	for _, setting := range []string{"GOOS=" + c.GOOS, "GOARCH=" + c.GOARCH, "CGO_ENABLED=" + c.CGOEnabled, "GOFIPS140=" + c.FIPS140, "GOWORK=" + c.Work} {
		if !strings.HasSuffix(setting, "=") {
			cmd.Env = append(cmd.Env, setting)
		}
	}
	cmd.Cancel = func() error {
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
	cmd.WaitDelay = stopDelay
	return cmd
}

// Output runs the go command, and returns its standard output.
func (c Command) Output(ctx context.Context, env []string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := c.Prepare(ctx, env, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return out, Explain(ctx, args[0], stderr.String(), err)
	}
	return out, nil
}

// Explain turns a failure into one line that says what to do.
func Explain(ctx context.Context, verb, stderr string, err error) error {
	text := Message(strings.TrimPrefix(stderr, "go: "))
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("the go command is needed to find today's code: %w; install Go", exec.ErrNotFound)
	case text == "":
		return fmt.Errorf("go %s: %w", verb, err)
	case verb == "build" || verb == "test":
		return fmt.Errorf("go %s: %s; fix that and run again", verb, strings.TrimSuffix(text, "."))
	}
	return fmt.Errorf("go %s: %s; fix that, so that \"go list\" works, and run again", verb, strings.TrimSuffix(text, "."))
}

// DecodeAll reads a stream of JSON objects.
func DecodeAll[T any](data []byte) ([]*T, error) {
	var all []*T
	for dec := json.NewDecoder(bytes.NewReader(data)); dec.More(); {
		v := new(T)
		if err := dec.Decode(v); err != nil {
			return nil, fmt.Errorf("reading the output of the go command: %w", err)
		}
		all = append(all, v)
	}
	return all, nil
}
