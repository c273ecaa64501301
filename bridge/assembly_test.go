package bridge_test

import (
	"testing"

	"github.com/google/pprof/profile"
	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

// oneCall returns a profile in which main.work calls an assembly function on its first line.
func oneCall(callee string) *profile.Profile {
	b := recording.NewBuilder(&profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}},
		PeriodType: &profile.ValueType{Type: "cpu", Unit: "nanoseconds"},
	})
	const start = 3
	spin := b.Unchanged(recording.Function{Name: callee, File: linkname.Package(callee) + "/spin.s", Start: 1})
	work := b.Unchanged(recording.Function{Name: "main.work", File: "m/main.go", Start: start})
	b.Add(&profile.Sample{Value: []int64{100}, Location: []*profile.Location{
		b.Location(nil, 1, []profile.Line{{Function: spin, Line: 2}}),
		b.Location(nil, 2, []profile.Line{{Function: work, Line: start + 1}}),
	}})
	return b.Profile
}

func TestCallsOfAssembly(t *testing.T) {
	const head = "-- go.mod --\nmodule m\n\ngo 1.26\n-- main.go --\npackage main\n\nfunc work() {\n"
	const assembly = "func spin()\n-- spin.s --\nTEXT ·spin(SB),0,$0\n\tRET\n"
	for _, test := range []struct {
		name, callee, body, rest string
		before, after            float64
	}{
		{"unchanged", "main.spin", "spin()\n}\n", assembly, 100, 100},
		{"moved by a line", "main.spin", "other()\nspin()\n}\n", assembly, 0, 100},
		{"gone", "main.spin", "other()\n}\n", "", 0, 0},
		{"its package is gone", "m/gone/syscall.Syscall6", "other()\n}\n", "-- os.go --\npackage main\nimport _ \"os\"\n", 0, 0},
		{"dropped by Go, beside broken code", "crypto/internal/bigmod.montgomeryLoop", "other()\n}\n", "-- broken.go --\npackage main\nfunc {\n", 0, 0},
	} {
		dir := scenario.Extract(t, head+test.body+"func other() {}\nfunc main() { work() }\n"+test.rest)
		_, report, err := bridge.Refresh(t.Context(), oneCall(test.callee), bridge.Options{Dir: dir})
		scenario.Must(t, err)
		if report.Before != test.before || report.After != test.after {
			t.Errorf("%s: %v%% fits before and %v%% after, want %v%% and %v%%", test.name, report.Before, report.After, test.before, test.after)
		}
	}
}
