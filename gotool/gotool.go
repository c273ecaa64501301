// Package gotool runs the go command. Nothing else in pgorefresh does.
//
// A [Command] holds the folder and the build flags. The user's environment is
// passed on, so GOFLAGS, GOPROXY, GOPRIVATE and GOTOOLCHAIN apply as usual.
package gotool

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

// A Command says where and for what the go command runs. Empty fields leave
// the choice to the go command.
type Command struct {
	Dir          string
	Tags         string // as for -tags; see also [NoTags]
	Mod          string // as for -mod
	GOOS, GOARCH string
	CGOEnabled   string // "0" or "1"
	FIPS140      string // as for GOFIPS140, such as "off" or "v1.0.0"
}

// NoTags is the [Command.Tags] that asks for no tags, whatever GOFLAGS says.
const NoTags = ","

func (c Command) buildFlags(verb string) []string {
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

func (c Command) command(ctx context.Context, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = c.Dir
	cmd.Env = append(cmd.Environ(), env...)
	for _, setting := range []string{"GOOS=" + c.GOOS, "GOARCH=" + c.GOARCH, "CGO_ENABLED=" + c.CGOEnabled, "GOFIPS140=" + c.FIPS140} {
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

func (c Command) output(ctx context.Context, env []string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := c.command(ctx, env, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return out, c.explain(ctx, args[0], stderr.String(), err)
	}
	return out, nil
}

// explain turns a failure into one line that says what to do.
func (c Command) explain(ctx context.Context, verb, stderr string, err error) error {
	text := strings.Join(strings.Fields(strings.TrimPrefix(stderr, "go: ")), " ")
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("the go command is needed to find today's code: %w; install Go", exec.ErrNotFound)
	case text == "":
		return fmt.Errorf("go %s: %w", verb, err)
	case verb == "build":
		return fmt.Errorf("go build: %s; fix that and run again", strings.TrimSuffix(text, "."))
	}
	return fmt.Errorf("go %s: %s; fix that, so that \"go list\" works, and run again", verb, strings.TrimSuffix(text, "."))
}

// decodeAll reads a stream of JSON objects.
func decodeAll[T Package | Module](data []byte) ([]*T, error) {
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
