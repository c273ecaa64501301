package main

import (
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/verify"
)

func TestCrossCheck(t *testing.T) {
	const kept = `# x/y.v3
hot-budget check allows inlining for call x/y.v3.(*T).big (cost 99) at ./a.go:5:7 in function x/y.v3.f
./a.go:5:7: inlining call to (*T).big
hot-budget check allows inlining for call x/y.v3.unused (cost 99) at ./a.go:6:7 in function x/y.v3.f
./a.go:6:7: inlining call to small
`
	stale, got := readDecisions(kept), readDecisions(kept+`./a.go:9:3: PGO devirtualizing interface call s.Area to Circle.Area
hot-budget check allows inlining for call math.Log (cost 99) at ./a.go:12 in function x/y.v3.f
./a.go:12: inlining call to math.Log
`)
	if in, de := got.share(stale, inline), got.share(stale, devirtualize); in != "50.0%" || de != "0.0%" {
		t.Errorf("the stale build obtains %s and %s, want 50.0%% and 0.0%%", in, de)
	}
	v := verify.Result{
		Current: verify.Counts{Inlinings: 1}, Refreshed: verify.Counts{Inlinings: 2, Devirtualizations: 1},
		Gained: []verify.Change{
			{Kind: devirtualize, Package: "x/y.v3", File: "./a.go", Line: 9, Caller: "x/y%2ev3.f", Callee: "Circle.Area"},
			{Kind: inline, Package: "x/y.v3", File: "./a.go", Line: 12, Caller: "x/y%2ev3.f", Callee: "math.Log"},
		},
	}
	if err := crossCheck(v, stale, got); err != nil {
		t.Error(err)
	}
	v.Gained[1].Line++
	v.Current.Inlinings++
	if err := crossCheck(v, stale, got); err == nil || !strings.Contains(err.Error(), "wrongly lists") || !strings.Contains(err.Error(), "verify counts") {
		t.Errorf("a wrong line and a wrong count give %v", err)
	}
}
