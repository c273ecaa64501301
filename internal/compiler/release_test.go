package compiler

import "testing"

func TestReleases(t *testing.T) {
	for _, c := range []struct {
		text              string
		release           Release
		verified, renames bool
	}{
		{"go1.25.4", "go1.25.4", false, true},
		{"go1.26.8 X:jsonv2", "go1.26.8", true, true},
		{"go1.26.8-X:jsonv2", "go1.26.8", true, true},
		{"go1.27rc1", "go1.27rc1", true, false},
		{"devel go1.28-abcdef Mon Jan 4", "go1.28", false, false},
		{"devel +abcdef", "go", false, false},
	} {
		r := ParseRelease(c.text)
		if r != c.release || r.Verified() != c.verified || r.RenamesClosureCopies() != c.renames {
			t.Errorf("%q gives %s, verified %v, renaming copies %v; want %+v", c.text, r, r.Verified(), r.RenamesClosureCopies(), c)
		}
	}
}
