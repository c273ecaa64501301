package git

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// This file says why history, or some of it, cannot be read, and what to do about that.

// mendIt is the remedy for a failure of git that has no known cause.
const mendIt = "mend the repository"

// whyNotOpened explains the failure of the first git command in a folder. Git
// has no exit status for each cause, so this goes by its messages, in English.
func whyNotOpened(dir string, err error) error {
	text := err.Error()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("there is no git command; install git")
	case strings.Contains(text, "not a git repository"):
		return errors.New("the package is in no git repository; run in a clone of its repository")
	case strings.Contains(text, "HEAD^{commit}"):
		return errors.New("the repository has no commit; fetch its history")
	case strings.Contains(text, "dubious ownership") || strings.Contains(text, "unsafe repository"):
		// The message quotes the top of the work tree.
		if quoted := strings.Split(text, "'"); len(quoted) > 2 {
			dir = quoted[1]
		}
		return fmt.Errorf("git refuses a checkout that another user owns; if you trust it, run git config --global --add safe.directory %q", dir)
	}
	return fmt.Errorf("%w; %s", err, mendIt)
}

// Partial returns why the repository has only part of its history, or nil.
// It knows of missing files only once they have been asked for.
func (r *Repo) Partial() error {
	if r.shallow {
		return errors.New("the clone is shallow; run git fetch --unshallow (in GitHub Actions, set fetch-depth: 0)")
	}
	return r.LacksObjects()
}

// LacksObjects returns nil unless a file or folder of some commit has been asked
// for and was not at hand, as in a clone that was made with --filter.
func (r *Repo) LacksObjects() error {
	if !r.objects.lacking {
		return nil
	}
	return errors.New("the clone lacks the files of earlier commits; clone without --filter, or run git fetch --refetch --no-filter")
}
