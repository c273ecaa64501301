package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"time"
)

// An Invocation is one run of an executable.
type Invocation struct {
	Subject   string // starts the text of a [Failure], as in "the program"
	Path, Dir string
	Args      []string
	Env       []string      // beside this process's
	Stdin     *Input        // nil for an empty one
	Limit     time.Duration // after which it counts as hanging
	Core      *Core         // the only one that it may use; nil for all

	// Grace is how long it may take to clean up once it is interrupted, if that is longer than waitDelay.
	Grace time.Duration

	// ReadOnly ends the run with [ErrMayWrite] before it changes any file.
	ReadOnly bool

	// CountThreads asks for [Run.Threads], which disturbs the run a little.
	CountThreads bool

	// Pause suspends the process for so long. It first runs for a quarter of that time, to get started.
	Pause time.Duration
}

// A Core is a processor, as the operating system numbers them.
type Core int

// A Run is what an invocation did.
type Run struct {
	CPU     time.Duration // user and system, with the children that it waited for
	Wall    time.Duration
	Results []Result // the lines that it printed in the format of Go's benchmarks
	Output  string   // the end of what else it printed to standard output

	// Threads is the mean number of its threads that ran or waited for a core. Unlike the
	// CPU time it does not fall when the machine is busy. It is known only on Linux.
	Threads float64
}

// A Failure is a run that did not end, or did not end well.
type Failure struct {
	Hung  bool
	cause string
}

func (f *Failure) Error() string { return f.cause }

// ErrMayWrite says that a read-only run has tried to change a file, or that this system cannot keep it from that.
var ErrMayWrite = errors.New("the program may write files")

// waitDelay is how long an interrupted workload may take to clean up, and how long a
// process that it has left behind may keep its output open.
const waitDelay = 500 * time.Millisecond

// Run runs the executable. When it returns, that has ended, and on Unix so have
// all the processes in its group. An error is a [*Failure] if the executable could be started.
func (in Invocation) Run(ctx context.Context) (run Run, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		// The process inherits its core from this thread. The thread is never unlocked, so it
		// ends with this goroutine, and no other goroutine runs on the pinned thread.
		runtime.LockOSThread()
		if in.Core != nil {
			if err = pinThread(*in.Core); err != nil {
				return
			}
		}
		run, err = in.execute(ctx)
	}()
	<-done
	return run, err
}

func (in Invocation) execute(ctx context.Context) (Run, error) {
	limited, cancel := context.WithTimeout(ctx, in.Limit)
	defer cancel()
	var wrote atomic.Bool
	if in.ReadOnly {
		stop, err := forbidWrites(func() {
			wrote.Store(true)
			cancel()
		})
		if err != nil {
			return Run{}, err
		}
		defer stop()
	}
	var stdout, stderr output
	cmd := exec.CommandContext(limited, in.Path, in.Args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = in.Dir, &stdout, &stderr, max(waitDelay, in.Grace)
	cmd.Env = append(cmd.Environ(), in.Env...)
	if in.Stdin != nil {
		pipe, closePipe, err := in.Stdin.open()
		if err != nil {
			return Run{}, err
		}
		defer closePipe()
		cmd.Stdin = pipe
	}
	isolate(cmd)
	endWithThread(cmd.SysProcAttr)
	if in.ReadOnly {
		cmd.Cancel = func() error { return cmd.Process.Kill() } // It has nothing to clean up.
	}

	start := time.Now()
	if err := cmd.Start(); err != nil {
		return Run{}, cmp.Or(ctx.Err(), err)
	}
	threads := func() float64 { return 0 }
	if in.CountThreads {
		threads = watchThreads(cmd.Process.Pid)
	}
	if in.Pause > 0 {
		time.Sleep(in.Pause / 4)
		resume := pause(cmd.Process)
		time.Sleep(in.Pause)
		resume()
	}
	err := cmd.Wait()
	wall, busyThreads := time.Since(start), threads()
	killGroup(cmd.Process)
	stdout.flush()
	stderr.flush()

	switch {
	case ctx.Err() != nil:
		return Run{}, ctx.Err()
	case wrote.Load():
		return Run{}, ErrMayWrite
	case limited.Err() != nil:
		return Run{}, &Failure{Hung: true, cause: fmt.Sprintf("%s did not end within %v", in.Subject, in.Limit.Round(time.Second))}
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		return Run{CPU: cpu, Wall: wall, Threads: busyThreads, Results: stdout.results, Output: strings.Join(stdout.last, "\n")}, nil
	}
	cause := fmt.Sprintf("%s failed (%v)", in.Subject, err)
	if said := cmp.Or(stderr.excerpt(), stdout.excerpt()); said != "" {
		cause += fmt.Sprintf(" and said %q", said)
	}
	return Run{}, &Failure{cause: cause}
}
