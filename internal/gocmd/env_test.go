package gocmd

import "testing"

func TestFlag(t *testing.T) {
	for flags, want := range map[string]string{
		"":                               "",
		"-mod=mod -tags=a,b":             "a,b",
		"--tags=a -tags=b":               "b",
		`-trimpath '-tags=a b'`:          "a b",
		`"-ldflags=-s -tags=x" -tagsx=y`: "",
	} {
		if got := Flag(flags, "tags"); got != want {
			t.Errorf("GOFLAGS=%s has the tags %q, want %q", flags, got, want)
		}
	}
}
