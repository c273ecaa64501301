package edges_test

import (
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
)

func TestTextKeepsTheOrderOfTies(t *testing.T) {
	call := func(caller string, offset int, callee string) edges.Edge {
		return edges.Edge{Caller: caller, Offset: offset, Callee: callee}
	}
	w := edges.Weights{call("main.f", 1, "a.g"): 1, call("b.f", -2, "a.g"): 1, call("a.f", 1, "a.g"): 1, call("z.f", 3, "main.f"): 5, call("main.h", 1, "a.g"): 1}
	rename := strings.NewReplacer("main.", "a.").Replace
	const want = "GO PREPROFILE V1\nz.f\na.f\n3 5\na.f\na.g\n1 2\nb.f\na.g\n-2 1\na.h\na.g\n1 1\n"
	if got := string(w.Text(rename)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
