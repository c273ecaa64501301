package record

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

// DefaultSeconds is the length of a recording unless another is asked for. It is also net/http/pprof's.
const DefaultSeconds = 30

// An Endpoint is a URL that answers with a CPU profile.
type Endpoint struct {
	url     *url.URL
	header  http.Header
	seconds int           // how long the server is expected to record
	grace   time.Duration // how much longer its answer may take
}

// defaultGrace allows for a loaded server, and for megabytes over a slow line.
const defaultGrace = 20 * time.Second

// profilePath is where net/http/pprof serves CPU profiles.
const profilePath = "/debug/pprof/profile"

// NewEndpoint checks a URL. One that names only a server, or its index of profiles, is
// completed for net/http/pprof. With 0 for seconds, the URL or the server decides.
func NewEndpoint(address string, header http.Header, seconds int) (Endpoint, error) {
	if scheme, _, _ := strings.Cut(address, ":"); strings.Contains(scheme, "unix") && strings.Contains(address, ":/") || strings.HasPrefix(address, "/") {
		return Endpoint{}, errors.New("a Unix socket is not reached directly; use " + byCurl("--unix-socket SOCKET"))
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		// The URL is not shown, since it is unclear which part of it is secret.
		return Endpoint{}, errors.New("want a URL such as http://localhost:6060" + profilePath + ", with any special character of a password escaped")
	}
	switch trimmed := strings.TrimSuffix(u.Path, "/"); {
	case trimmed == "":
		u.Path = profilePath
	case strings.HasSuffix(trimmed, "/debug/pprof"):
		u = u.JoinPath("profile")
	}

	// A URL that has a query, and does not look like net/http/pprof's, may be signed and so stays as it is.
	query := u.Query()
	if seconds > 0 && (strings.HasSuffix(u.Path, "/profile") || u.RawQuery == "" || query.Has("seconds")) {
		query.Set("seconds", strconv.Itoa(seconds))
		u.RawQuery = query.Encode()
	}
	inURL, _ := strconv.Atoi(query.Get("seconds")) // The server takes anything else for its default.
	return Endpoint{url: u, header: header, seconds: cmp.Or(max(0, inURL), seconds, DefaultSeconds), grace: defaultGrace}, nil
}

// String returns the URL without the parts that may hold credentials.
func (e Endpoint) String() string { return publicPart(e.url) }

func publicPart(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// Fetch returns the profile. An error names the endpoint, the cause and the way out, unless it is that of ctx.
func (e Endpoint) Fetch(ctx context.Context) (*profile.Profile, error) {
	limit := time.Duration(e.seconds)*time.Second + e.grace
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	p, err := e.fetch(limited)
	switch {
	case err == nil:
		return p, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		err = fmt.Errorf("the reply was not complete after %v; check that the URL answers with one CPU profile, and that the server is not stuck", limit)
	}
	return nil, fmt.Errorf("%v: %w", e, err)
}

// client follows no redirect, since that could take a header with a key to another host.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (e Endpoint) fetch(ctx context.Context) (*profile.Profile, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.url.String(), nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	for name, values := range e.header {
		request.Header[name] = values
	}
	request.Host = cmp.Or(e.header.Get("Host"), request.Host)
	reply, err := client.Do(request)
	if err != nil {
		return nil, e.explainConnection(withoutURL(err))
	}
	defer reply.Body.Close() //nolint:errcheck // it is only read
	if reply.StatusCode != http.StatusOK {
		return nil, e.explainStatus(reply)
	}
	if strings.HasPrefix(reply.Header.Get("Content-Type"), "text/html") {
		if strings.Contains(startOf(reply), "<title>/debug/pprof/</title>") {
			return nil, fmt.Errorf("that is the index page of net/http/pprof; give %s", publicPart(e.url.JoinPath("profile")))
		}
		return nil, errors.New("the reply is an HTML page, such as a login page, and not a profile; " + credentialsAdvice + ", or check the path")
	}
	data, err := pgofile.ReadAll(reply.Body)
	if err != nil {
		return nil, e.explainConnection(err)
	}
	if len(data) > pgofile.MaxSize {
		return nil, fmt.Errorf("the reply goes on beyond the limit of %d MiB; check that the URL answers with one CPU profile", pgofile.MaxSize>>20)
	}
	p, err := pgofile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("its reply: %w", err)
	}
	if len(p.Sample) == 0 {
		return nil, cmp.Or(e.cutShort(p), errors.New("the profile has no samples; record while the program is busy"))
	}
	return p, nil
}

// cutShort returns an error if net/http/pprof has answered before the time was up. Any other URL may hold a profile of any length.
func (e Endpoint) cutShort(p *profile.Profile) error {
	const nearEnough = 0.8
	took := time.Duration(p.DurationNanos)
	if took == 0 || took.Seconds() >= nearEnough*float64(e.seconds) || !strings.HasSuffix(e.url.Path, "/profile") {
		return nil
	}
	return fmt.Errorf("the recording was cut short after %v of %ds; %s", took.Round(100*time.Millisecond), e.seconds, timeoutAdvice)
}

const timeoutAdvice = "serve net/http/pprof outside the handler or middleware that sets a timeout, or raise that"

// byCurl returns the command that fetches a profile with some more flags for curl.
func byCurl(flags string) string {
	return "curl -fsS " + flags + " URL | pgorefresh record -i -"
}

// startOf returns the start of a reply's text. The status and the headers are enough to go by if that cannot be read.
func startOf(reply *http.Response) string {
	const maxText = 1000
	body, _ := io.ReadAll(io.LimitReader(reply.Body, maxText))
	return string(body)
}

const credentialsAdvice = "give credentials in a header or in the URL"

// withoutURL returns the cause of an error of package net/http, whose own text has the whole URL.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}

func (e Endpoint) explainConnection(err error) error {
	op, _ := errors.AsType[*net.OpError](err)
	switch _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); {
	case untrusted:
		return fmt.Errorf("%w; for a private CA, name its certificate in SSL_CERT_FILE, or use %s", err, byCurl("--cacert FILE"))
	case op != nil && op.Op == "remote error":
		return fmt.Errorf("%w; if the server wants a client certificate, use %s", err, byCurl("--cert FILE --key FILE"))
	case errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Errorf("%w; start the URL with http://", err)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || (op != nil && op.Op == "read") {
		return fmt.Errorf("the connection was closed before the profile was complete (%w); if the server or a proxy has a write timeout, record for fewer than %d seconds",
			err, e.seconds)
	}
	// An error about a malformed reply quotes it.
	if op == nil {
		err = errors.New(e.redact(err.Error()))
	}
	return fmt.Errorf("%w; check the address, and that the program is running and serves net/http/pprof there", err)
}

// explainStatus words a refusal. The server's text is never shown, since it may repeat what it was sent.
func (e Endpoint) explainStatus(reply *http.Response) error {
	text := startOf(reply)
	status := fmt.Sprintf("the server answered %d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
	switch code := reply.StatusCode; {
	case strings.Contains(text, "already in use"):
		return errors.New("the profiler is busy, since a process records one CPU profile at a time; wait for the other recording, or export from the profiling agent that holds it")
	case strings.Contains(text, "WriteTimeout"), code == http.StatusGatewayTimeout:
		return fmt.Errorf("%s, since %d seconds are more than its write timeout (WriteTimeout) or a proxy's allows; record for fewer seconds, or raise that", status, e.seconds)
	case code == http.StatusServiceUnavailable:
		return fmt.Errorf("%s, as http.TimeoutHandler does when %d seconds are more than its timeout; %s", status, e.seconds, timeoutAdvice)
	case strings.Contains(text, "HTTP request to an HTTPS server"):
		return errors.New(status + "; start the URL with https://")
	case code == http.StatusUnauthorized, code == http.StatusForbidden, code == http.StatusProxyAuthRequired:
		return errors.New(status + "; " + credentialsAdvice + ", and check that they are valid")
	case code == http.StatusNotFound:
		return errors.New(status + "; check the path, and that the program imports net/http/pprof and serves its handlers on that port")
	case reply.Header.Get("Location") != "":
		to := "another address"
		if location, err := reply.Location(); err == nil {
			to = e.redact(publicPart(location))
		}
		return fmt.Errorf("%s, a redirect to %s, which is not followed; give that URL if it has the profile, or %s if it is a login page", status, to, credentialsAdvice)
	}
	return errors.New(status + "; check the URL and the server's log")
}

// redact replaces every credential in a text.
func (e Endpoint) redact(text string) string {
	const minSecret = 4 // Anything shorter would match by chance, and protects nothing.
	password, _ := e.url.User.Password()
	secrets := []string{e.url.User.Username(), password, base64.StdEncoding.EncodeToString([]byte(e.url.User.Username() + ":" + password))}
	if e.url.User == nil {
		secrets = nil
	}
	for name, values := range e.header {
		if name != "Host" {
			secrets = append(secrets, strings.Fields(strings.Join(values, " "))...)
		}
	}
	for _, word := range strings.FieldsFunc(e.url.RawQuery, func(r rune) bool { return strings.ContainsRune("&;=", r) }) {
		decoded, _ := url.QueryUnescape(word) // It is empty if that fails.
		secrets = append(secrets, word, decoded)
	}
	for _, secret := range secrets {
		if len(secret) >= minSecret {
			text = strings.NewReplacer(secret, "xxxxx", url.QueryEscape(secret), "xxxxx", url.PathEscape(secret), "xxxxx").Replace(text)
		}
	}
	return text
}

// ParseHeader returns the header with the given lines, such as "Authorization: Bearer abc".
// An error does not show the line.
func ParseHeader(lines []string) (http.Header, error) {
	header := http.Header{}
	for _, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		if !ok || !headerName.MatchString(name) || strings.ContainsAny(value, "\r\n\x00") {
			return nil, errors.New("want one line with a name, a colon and a value, as in 'Authorization: Bearer TOKEN'")
		}
		header.Add(name, strings.TrimSpace(value))
	}
	return header, nil
}

var headerName = regexp.MustCompile(`^[\w.-]+$`)
