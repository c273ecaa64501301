//go:build linux

package workload

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

// leavesChild is a script that starts a child, and writes its number to the file "pid".
const leavesChild = "sleep 600 & echo $! >pid.new; mv pid.new pid; "

func TestRunEndsEveryChild(t *testing.T) {
	for name, test := range map[string]struct {
		script    string
		limit     time.Duration
		interrupt bool
		want      string
	}{
		"success":   {leavesChild + "exit 0", time.Hour, false, "<nil>"},
		"failure":   {leavesChild + "echo bad >&2; exit 3", time.Hour, false, `it failed (exit status 3) and said "bad"`},
		"hang":      {leavesChild + "wait", 2 * time.Second, false, "it did not end within 2s"},
		"interrupt": {leavesChild + "wait", time.Hour, true, "context canceled"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pidFile := filepath.Join(t.TempDir(), "pid")
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if test.interrupt {
				go func() {
					eventually(func() bool { _, err := os.Stat(pidFile); return err == nil })
					cancel()
				}()
			}
			_, err := Invocation{Subject: "it", Path: "/bin/sh", Dir: filepath.Dir(pidFile), Args: []string{"-c", test.script}, Limit: test.limit}.Run(ctx)
			if fmt.Sprint(err) != test.want {
				t.Errorf("got %v, want %s", err, test.want)
			}
			pid, err := os.ReadFile(pidFile)
			scenario.Must(t, err)
			if !eventually(func() bool { return hasEnded(strings.TrimSpace(string(pid))) }) {
				t.Error("the child still runs")
			}
		})
	}
}

func hasEnded(pid string) bool {
	status, err := os.ReadFile("/proc/" + pid + "/stat")
	return err != nil || strings.Contains(string(status), ") Z ")
}

func eventually(holds func() bool) bool {
	for range 3000 {
		if holds() {
			return true
		}
		time.Sleep(10 * time.Millisecond)
	}
	return false
}
