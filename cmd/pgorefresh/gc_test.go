package main

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

// BenchmarkHeadroom reports the CPU time of a refresh with the command's setting of the garbage collector, and with Go's.
func BenchmarkHeadroom(b *testing.B) {
	tool := filepath.Join(b.TempDir(), "pgorefresh.exe")
	scenario.Must(b, exec.CommandContext(b.Context(), "go", "build", "-o", tool, ".").Run())
	pair := filepath.Join(scenario.Root, "benchmarks", "pairs", "goldmark")
	for _, setting := range []string{"GOGC=", "GOGC=100"} {
		b.Run(setting, func(b *testing.B) {
			var cpu time.Duration
			for b.Loop() {
				cmd := exec.CommandContext(b.Context(), tool, "-n", "-C", filepath.Join(pair, "new"), "-i", "../old.pprof", "-old", "../old")
				cmd.Env = append(cmd.Environ(), setting)
				if out, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v: %s", err, out)
				}
				cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-sec/op")
		})
	}
}
