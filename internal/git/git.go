package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// This file starts the git command.

// exitGrace is how long to wait for git's output to end once git has.
const exitGrace = time.Second

// droppedEnv lists variables that would override the choice of repository by
// folder, as they do inside a git hook, or the literal reading of paths.
var droppedEnv = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
	"GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_FLUSH",
}

// command is like fetchingCommand, but fetches nothing.
func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := fetchingCommand(ctx, dir, args...)
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none") // The second is for a git that predates the first.
	return cmd
}

// fetchingCommand returns a git command that finds its repository by dir alone, and takes no optional locks.
// In a partial clone it fetches the objects that it needs.
func fetchingCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	// Reading the index would otherwise start the program that core.fsmonitor names.
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor="}, args...)...)
	cmd.Dir = dir
	cmd.WaitDelay = exitGrace
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(droppedEnv, name)
	}),
		"LC_ALL=C", // so that the cause of a failure can be read
		"GIT_OPTIONAL_LOCKS=0",
		"GIT_LITERAL_PATHSPECS=1",
	)
	return cmd
}

// output runs a git command and returns its output, less the final newline.
// An error has the first line that git wrote to standard error.
func output(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := command(ctx, dir, args...).Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		reason, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return "", fmt.Errorf("git %s: %s (%w)", args[0], reason, err)
	}
	return strings.TrimSuffix(string(out), "\n"), err
}
