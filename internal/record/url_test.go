package record

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

const secret = "s3cret/key"

func exampleBytes(t *testing.T) []byte {
	t.Helper()
	data, err := os.ReadFile(scenario.Example.Path("old.pprof"))
	scenario.Must(t, err)
	return data
}

// endpointWithSecrets returns an endpoint of a server that has the secret in all the places for one.
func endpointWithSecrets(t *testing.T, handler http.HandlerFunc) Endpoint {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	header, err := ParseHeader([]string{"X-Key: Bearer " + secret})
	scenario.Must(t, err)
	escaped := url.QueryEscape(secret)
	e, err := NewEndpoint(strings.Replace(server.URL, "://", "://user:"+escaped+"@", 1)+"?token="+escaped, header, 1)
	scenario.Must(t, err)
	return e
}

func TestFetch(t *testing.T) {
	data := exampleBytes(t)
	e := endpointWithSecrets(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		got := []string{r.URL.Path, r.FormValue("seconds"), r.FormValue("token"), password, r.Header.Get("X-Key")}
		if want := []string{profilePath, "1", secret, secret, "Bearer " + secret}; !slices.Equal(got, want) {
			t.Errorf("the server got %q, want %q", got, want)
		}
		_, _ = w.Write(data) // Fetch fails if this does.
	})
	if p, err := e.Fetch(t.Context()); err != nil || len(p.Sample) == 0 {
		t.Errorf("got %v", err)
	}
}

func TestFetchErrors(t *testing.T) {
	data := exampleBytes(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	t.Cleanup(elsewhere.Close)
	pprofError := func(status int, text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Go-Pprof", "1")
			http.Error(w, text, status)
		}
	}
	send := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
	}
	for want, handler := range map[string]http.HandlerFunc{
		"the profiler is busy":                                 pprofError(500, "Could not enable CPU profiling: cpu profiling already in use"),
		"1 seconds are more than its write timeout":            pprofError(400, "profile duration exceeds server's WriteTimeout"),
		"the server answered 500 Internal Server Error; check": pprofError(500, "bad key "+secret),
		"401 Unauthorized; give credentials":                   pprofError(401, secret),
		"404 Not Found; check the path":                        http.NotFound,
		"such as a login page":                                 send("<html><body>Sign in"),
		"the index page of net/http/pprof; give http":          send("<html><head><title>/debug/pprof/</title>"),
		"more than its timeout; serve net/http/pprof outside":  pprofError(503, ""),
		"its reply: is text":                                   send("hello"),
		"the profile has no samples":                           send(""),
		"a redirect to " + elsewhere.URL + "/login/xxxxx, which is not followed": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL+"/login/"+secret+"?next="+secret, http.StatusFound)
		},
		"closed before the profile was complete (EOF); if the server or a proxy has a write timeout": func(http.ResponseWriter, *http.Request) {
			panic(http.ErrAbortHandler)
		},
		"closed before the profile was complete (unexpected EOF)": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(len(data)))
			_, _ = w.Write(data[:len(data)/2]) // Fetch must fail in any case.
		},
		"not complete after 1s": func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write(data) // As above.
			<-r.Context().Done()
		},
		"goes on beyond the limit of 256 MiB": func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = w.Write(data)
			}
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			e := endpointWithSecrets(t, handler)
			if strings.HasPrefix(want, "not complete") {
				e.grace = 0
			}
			_, err := e.Fetch(t.Context())
			if text := fmt.Sprint(err); !strings.Contains(text, want) || !strings.HasPrefix(text, e.String()+": ") || strings.Contains(text, "s3cret") {
				t.Errorf("got %s", text)
			}
		})
	}
}

func TestFetchFromNobody(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	e, err := NewEndpoint(server.URL+"/x?token="+secret, nil, 1)
	scenario.Must(t, err)
	if _, err := e.Fetch(t.Context()); err == nil || !strings.Contains(err.Error(), "check the address") || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("got %v", err)
	}
}

func TestNewEndpoint(t *testing.T) {
	for _, test := range []struct {
		address string
		seconds int
		want    string
		wait    int
	}{
		{"localhost:6060", 0, "http://localhost:6060/debug/pprof/profile", 30},
		{"https://h/app/debug/pprof/", 5, "https://h/app/debug/pprof/profile?seconds=5", 5},
		{"http://h/debug/pprof/profile?seconds=90", 0, "http://h/debug/pprof/profile?seconds=90", 90},
		{"http://h/debug/pprof/profile?seconds=90", 5, "http://h/debug/pprof/profile?seconds=5", 5},
		{"http://h/cpu.pprof?z=1&sig=a%20b", 5, "http://h/cpu.pprof?z=1&sig=a%20b", 5},
	} {
		e, err := NewEndpoint(test.address, nil, test.seconds)
		if err != nil || e.url.String() != test.want || e.seconds != test.wait {
			t.Errorf("%+v: got %v for %d seconds, %v", test, e.url, e.seconds, err)
		}
	}
	for _, address := range []string{"ftp://user:s3cret@h", "http://user:s3cret/x@h", "http://"} {
		if _, err := NewEndpoint(address, nil, 0); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s gives %v", address, err)
		}
	}
	for _, line := range []string{"Bearer s3cret", "A B: s3cret", "A: s3cret\nB: c"} {
		if _, err := ParseHeader([]string{line}); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("the header %q gives %v", line, err)
		}
	}
}

func TestAdviceOnConnections(t *testing.T) {
	private, mutual := httptest.NewUnstartedServer(nil), httptest.NewUnstartedServer(nil)
	mutual.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	for _, server := range []*httptest.Server{private, mutual} {
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		t.Cleanup(server.Close)
	}
	advice := func(address string) string {
		e, err := NewEndpoint(address, nil, 1)
		if err == nil {
			_, err = e.Fetch(t.Context())
		}
		return fmt.Sprint(err)
	}
	for address, want := range map[string]string{
		private.URL: "SSL_CERT_FILE", strings.TrimPrefix(private.URL, "https://"): "start the URL with https://",
		"unix:///run/app.sock": "--unix-socket", "/run/app.sock": "--unix-socket",
	} {
		if got := advice(address); !strings.Contains(got, want) {
			t.Errorf("%s gives %q, want %q", address, got, want)
		}
	}
	_, err := mutual.Client().Get(mutual.URL) //nolint:bodyclose // the handshake fails
	if got := (Endpoint{}).explainConnection(withoutURL(err)); !strings.Contains(got.Error(), "--cert FILE") {
		t.Errorf("a server that wants a client certificate gives %q", got)
	}
}

func TestCutShort(t *testing.T) {
	for address, want := range map[string]bool{"localhost:6060": true, "localhost:6060/saved.pprof": false} {
		e, err := NewEndpoint(address, nil, 30)
		scenario.Must(t, err)
		if e.cutShort(&profile.Profile{DurationNanos: 29e9}) != nil || (e.cutShort(&profile.Profile{DurationNanos: 7e8}) != nil) != want {
			t.Errorf("%s: want only a short recording to be noticed, and that: %v", address, want)
		}
	}
}
