package match

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkProgramsAndCarry matches generated functions that were all renamed
// and whose calls all moved, and carries a stack through each.
func BenchmarkProgramsAndCarry(b *testing.B) {
	for _, n := range []int{200, 2000} {
		b.Run(fmt.Sprintf("funcs=%d", n), func(b *testing.B) {
			var old, today strings.Builder
			var stacks []string
			for i := range n {
				const text = "func leaf%[1]d(x int) int { return x }\n" +
					"func %[2]s%[1]d(x int) int {\n%[3]s\tif x > %[1]d {\n\t\tx *= %[1]d\n\t}\n\treturn leaf%[1]d(x)\n}\n"
				fmt.Fprintf(&old, text, i, "scan", "")
				fmt.Fprintf(&today, text, i, "read", "\t// a new line\n")
				stacks = append(stacks, fmt.Sprintf("scan%d+4 > leaf%[1]d+0", i))
			}
			x := newFixture(model(b, "package p\n"+old.String()), model(b, "package p\n"+today.String()), false, stacks)
			b.ReportAllocs()
			for b.Loop() {
				r := x.match(Options{NameDistance: DefaultNameDistance})
				for _, stack := range x.stacks {
					if p := r.Carry(stack)[0]; p.Quality == Unmatched || p.Offset != 5 {
						b.Fatalf("%s went to %s+%d (%v), want offset 5", stack[0].Name, p.Name, p.Offset, p.Quality)
					}
				}
			}
		})
	}
}
