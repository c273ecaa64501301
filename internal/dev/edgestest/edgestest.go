// Package edgestest lets tests ask the Go toolchain for a profile's edges.
package edgestest

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
)

// Preprofile returns the edges that "go tool preprofile" finds in file.
// It ends the test if the tool refuses the file.
func Preprofile(t testing.TB, file string) edges.Weights {
	t.Helper()
	w, _ := Ordered(t, file)
	return w
}

// Ordered is like [Preprofile] and also returns the order of the edges.
func Ordered(t testing.TB, file string) (edges.Weights, []edges.Edge) {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", "tool", "preprofile", "-i", file)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go tool preprofile -i %s: %v\n%s", file, err, &stderr)
	}
	// A header, then three lines an edge: caller, callee, "offset weight".
	lines := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if lines[0] != "GO PREPROFILE V1" || len(lines)%3 != 1 {
		t.Fatalf("go tool preprofile -i %s: unknown output format:\n%s", file, out)
	}
	w, order := edges.Weights{}, []edges.Edge{}
	for lines = lines[1:]; len(lines) > 0; lines = lines[3:] {
		e := edges.Edge{Caller: lines[0], Callee: lines[1]}
		var weight int64
		if _, err := fmt.Sscan(lines[2], &e.Offset, &weight); err != nil {
			t.Fatalf("go tool preprofile -i %s: line %q: %v", file, lines[2], err)
		}
		w[e] = weight
		order = append(order, e)
	}
	return w, order
}
