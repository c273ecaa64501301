package machine

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/dev/compiletest"
)

// listedFunction matches the first two lines of a function in the output of
// the compiler's -S flag. They give its name, its size and its frame.
var listedFunction = regexp.MustCompile(`(?m)^(main\..+) STEXT .*\bsize=(\d+) .*\n.*\tTEXT\t.*, \$(\d+)-\d+\r?$`)

// compilersFootprints returns what the compiler says of the sample's functions.
func compilersFootprints(t *testing.T, g target) map[string]Footprint {
	t.Helper()
	for name, value := range map[string]string{
		"GOOS": g.goos, "GOARCH": g.goarch, "GOFLAGS": "", "GOAMD64": "v1", "GOARM64": "v8.0", "CGO_ENABLED": "0",
	} {
		t.Setenv(name, value)
	}
	number := func(text string) int {
		n, err := strconv.Atoi(text)
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	footprints := map[string]Footprint{}
	for _, m := range listedFunction.FindAllStringSubmatch(compiletest.Compile(t, "testdata/sample", "", "-S"), -1) {
		footprints[m[1]] = Footprint{Code: number(m[2]), Frame: number(m[3])}
	}
	return footprints
}

func TestFootprints(t *testing.T) {
	for _, goarch := range []string{"amd64", "arm64"} {
		t.Run(goarch, func(t *testing.T) {
			g := target{goos: "linux", goarch: goarch}
			got := g.stripped().open(t).Footprints()
			want := compilersFootprints(t, g)
			for name, footprint := range want {
				if read, linked := got[name]; linked && read != footprint {
					t.Errorf("%s: got %+v, but the compiler says %+v", name, read, footprint)
				}
			}
			// These are a leaf, a function with a large frame and an instance of a generic one.
			for _, name := range []string{"main.loop", "main.work", "main.first[go.shape.int,go.shape.string]"} {
				if got[name].Code == 0 || want[name].Code == 0 {
					t.Errorf("%s was not compared: got %+v, and the compiler says %+v", name, got[name], want[name])
				}
			}
			// These are a wrapper, a function that is only inlined and a marker.
			for _, name := range []string{"main.(*value).step", "main.inner", "go:textfipsstart"} {
				if footprint, ok := got[name]; ok {
					t.Errorf("%s has the footprint %+v, want none", name, footprint)
				}
			}
		})
	}
}

func TestInlined(t *testing.T) {
	for _, goarch := range []string{"amd64", "arm64"} {
		t.Run(goarch, func(t *testing.T) {
			b := target{goos: "linux", goarch: goarch}.stripped().open(t)
			for key, want := range map[string]bool{
				"main.outer":       true,
				"main.inner":       true, // within an inlined call
				"main.count.func1": true,
				"main.loop":        false,
				"main.first":       false,
				"main.absent":      false,
			} {
				if got := b.Inlined(key); got != want {
					t.Errorf("Inlined(%q) = %v, want %v", key, got, want)
				}
			}
		})
	}
}

func TestStackChecksAndLines(t *testing.T) {
	for _, goarch := range []string{"amd64", "arm64"} {
		t.Run(goarch, func(t *testing.T) {
			b := target{goos: "linux", goarch: goarch}.stripped().open(t)
			// A leaf needs no check, and a function that is only inlined has no frame.
			for name, want := range map[string]bool{"runtime.typedmemmove": true, "main.work": false, "main.loop": false, "main.inner": false} {
				if got := b.IsNoSplit(name); got != want {
					t.Errorf("IsNoSplit(%q) = %v, want %v", name, got, want)
				}
			}
			listing, _ := b.Disassemble("main.loop")
			want := map[int]int{}
			for _, block := range listing.Blocks {
				for _, in := range block.Insts {
					want[in.Offset]++
				}
			}
			got := b.InstructionsByLine("main.loop")
			for offset, n := range got {
				if n > want[offset] {
					t.Errorf("line %+d has %d instructions, and only %d in the listing", offset, n, want[offset])
				}
			}
			if len(got) != len(want) {
				t.Errorf("the instructions are on the lines %v, want those of %v", got, want)
			}
		})
	}
}
