package match

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestMinQualityParksWhatIsLess(t *testing.T) {
	const leaves = "package p\nfunc a() {}\nfunc b() {}\nfunc c() {}\n"
	old, today := model(t, leaves+"func f() {\na()\nb()\nc()\n}"), model(t, leaves+"func f() {\na()\n\nb()\n}")
	x := newFixture(old, today, false, []string{"f+1 > a+0", "f+2 > b+0", "f+3 > c+0"})
	for least, want := range map[Quality][]Quality{
		Unmatched: {Precise, Adjusted, Unmatched},
		Precise:   {Precise, Unmatched, Unmatched},
	} {
		r := x.match(Options{MinQuality: least})
		var got []Quality
		for _, stack := range x.stacks {
			got = append(got, r.Carry(stack)[0].Quality)
		}
		if !slices.Equal(got, want) {
			t.Errorf("with at least %v, the calls are %v, want %v", least, got, want)
		}
	}
}

func TestLikeCallsInAVeryLargeFunctionKeepTheirSpacing(t *testing.T) {
	// The samples are all near the start, and the function has far more lines than are compared with each.
	const calls, sampled, shift = 6000, 100, 2
	source := func(before string) string {
		return "package p\nfunc pop() {}\nfunc skip() {}\nfunc run() {\n" + before + strings.Repeat("pop()\nskip()\nskip()\nskip()\n", calls/4) + "}\n"
	}
	var stacks []string
	for i := range sampled {
		stacks = append(stacks, fmt.Sprintf("run+%d > pop+0", 1+4*i))
	}
	x := newFixture(model(t, source("")), model(t, source(strings.Repeat("\n", shift-1)+"skip()\n")), true, stacks)
	r := x.match(Options{})
	first := r.Carry(x.stacks[0])[0].Offset
	for i, stack := range x.stacks {
		if got := r.Carry(stack)[0].Offset; got != first+4*i || first != 1+shift {
			t.Fatalf("the call at +%d is placed at +%d", 1+4*i, got)
		}
	}
}
