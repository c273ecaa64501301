package verify

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
)

func TestGrownFrames(t *testing.T) {
	before := map[string]machine.Footprint{
		"same": {Code: 10, Frame: 8}, "shrunk": {Frame: 64}, "gone": {Frame: 8}, "leaf": {}, "large": {Frame: 800}, "most": {Frame: 8},
	}
	after := map[string]machine.Footprint{
		"same": {Code: 99, Frame: 8}, "shrunk": {Frame: 32}, "new": {Frame: 999}, "leaf": {Frame: 16}, "large": {Frame: 816}, "most": {Frame: 72},
	}
	want := []Frame{{"most", Size{8, 72}}, {"large", Size{800, 816}}, {"leaf", Size{0, 16}}}
	if diff := cmp.Diff(want, grownFrames(before, after)); diff != "" {
		t.Error(diff)
	}
}

// A real profile would recompile the runtime, so here a constant grows the frame.
func TestFramesOfExecutables(t *testing.T) {
	if testing.Short() {
		t.Skip("this build may compile the runtime anew")
	}
	const source = `package main

//go:noinline
func use(b []byte) { b[0]++ }

func main() { use(make([]byte, %d)) }
`
	cmd := gotool.Command{Dir: t.TempDir(), GOOS: "linux", GOARCH: "amd64"}
	build := func(ctx context.Context, executable, profile, _ string, w io.Writer) error {
		length := 1024
		if profile == "off" {
			length = 256
		}
		if err := os.WriteFile(filepath.Join(cmd.Dir, "main.go"), fmt.Appendf(nil, source, length), 0o600); err != nil {
			return err
		}
		return gocmd.Command(cmd).Build(ctx, executable, "main.go", "off", "", w)
	}
	got, err := Compare(t.Context(), build, nil, profileOf(edges.Weights{call(1, "g"): 1}), func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	if got.FramesUnread || len(got.Frames) != 1 {
		t.Fatalf("got %+v, want one frame that grew", got)
	}
	if f := got.Frames[0]; f.Function != "main.main" || f.Growth() != 1024-256 {
		t.Errorf("got %+v, want main.main to grow as its buffer did", f)
	}
}
