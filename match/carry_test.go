package match

import (
	"slices"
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
