package gocmd

import "testing"

func TestMessageHoldsNoCredential(t *testing.T) {
	t.Setenv("GOPROXY", "s3cret@bare.example|https://s3c/ret@slash.example,direct")
	for said, want := range map[string]string{
		`m@v1.0.0: Get "https://s3cret@proxy.example:8080/m/@v/v1.0.0.zip": EOF`: `m@v1.0.0: Get "https://proxy.example:8080": EOF`,
		"reading https://dl.example/s3cret/go/m/@v/list: 401\n\tUnauthorized":    "reading https://dl.example: 401 Unauthorized",
		"reading https://dl.example?key=s3cret: 404":                             "reading https://dl.example: 404",
		"ssh://git:pass@[::1]:22/m.git, twice":                                   "ssh://[::1]:22, twice",
		"invalid proxy URL missing scheme: s3cret@bare.example":                  "invalid proxy URL missing scheme: bare.example",
		`parse "https://s3c/ret@slash.example": invalid`:                         `parse "https://slash.example": invalid`,
	} {
		if got := Message(said); got != want {
			t.Errorf("Message(%q) = %q, want %q", said, got, want)
		}
	}
}
