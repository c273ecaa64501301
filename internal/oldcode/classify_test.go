package oldcode

import (
	"runtime/debug"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/match"
)

func TestOneCallOfGoCodeReachesAPackage(t *testing.T) {
	plain := &match.Sampled{Name: "example.com/gone.Sum"}
	assembly := &match.Sampled{Name: "example.com/gone.Block", Mode: match.Optional}
	for _, callees := range [][2]*match.Sampled{{plain, assembly}, {assembly, plain}} {
		caller := &match.Sampled{Name: "example.com/m.Run", Calls: []match.Call{{Offset: 1, Callee: callees[0]}, {Offset: 2, Callee: callees[1]}}}
		code := &today.Code{Binary: &machine.Binary{Info: &debug.BuildInfo{Main: debug.Module{Path: "example.com/m"}}}}
		if !calledPackages(code, []*match.Sampled{caller}, func(pkg string) bool { return pkg == "example.com/m" })["example.com/gone"] {
			t.Errorf("calls of %s and then %s do not reach their package", callees[0].Name, callees[1].Name)
		}
	}
}
