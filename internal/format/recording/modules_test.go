package recording

import "testing"

func TestCutVersion(t *testing.T) {
	for _, c := range []struct{ file, rest, version string }{
		{"/go/pkg/mod/example.com/m@v1.2.3/p/f.go", "/go/pkg/mod/example.com/m/p/f.go", "v1.2.3"},
		{"/home/al@vcorp/mod/example.com/m@v0.0.0-20240101-abc/f.go", "/home/al@vcorp/mod/example.com/m/f.go", "v0.0.0-20240101-abc"},
		{"/jenkins/app@2/main.go", "/jenkins/app@2/main.go", ""},
	} {
		if rest, version := CutVersion(c.file); rest != c.rest || version != c.version {
			t.Errorf("%s gives %q and %q, want %q and %q", c.file, rest, version, c.rest, c.version)
		}
	}
}
