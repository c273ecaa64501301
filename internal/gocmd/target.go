package gocmd

import (
	"cmp"
	"strings"
)

// A Target holds the settings that select the files of a build, once all are known. Until
// then they are held in a [Command], in which empty means "not chosen".
type Target struct {
	GOOS       string `json:"goos,omitempty"`
	GOARCH     string `json:"goarch,omitempty"`
	CGOEnabled string `json:"cgo,omitempty"`
	Tags       string `json:"tags,omitempty"`    // separated by commas
	FIPS140    string `json:"fips140,omitempty"` // empty for off
}

const (
	// FIPSOff is the value of GOFIPS140 for an ordinary build.
	FIPSOff = "off"

	// NoTags is the [Command.Tags] that asks for no tags, whatever GOFLAGS says.
	NoTags = ","
)

// Target returns the target of a command whose settings have all been chosen.
func (c Command) Target() Target {
	t := Target{GOOS: c.GOOS, GOARCH: c.GOARCH, CGOEnabled: c.CGOEnabled, Tags: strings.Join(SplitTags(c.Tags), ",")}
	if c.FIPS140 != FIPSOff {
		t.FIPS140 = c.FIPS140
	}
	return t
}

// SplitTags returns the tags in a list, which the go command takes with commas or with spaces.
func SplitTags(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}

// Command returns a command that builds for t, whatever the environment says.
func (t Target) Command() Command {
	return Command{
		GOOS:       t.GOOS,
		GOARCH:     t.GOARCH,
		CGOEnabled: t.CGOEnabled,
		Tags:       cmp.Or(t.Tags, NoTags),
		FIPS140:    cmp.Or(t.FIPS140, FIPSOff),
	}
}

// Or returns c with the settings that it leaves open taken from other. Whether
// cgo is enabled depends on the platform, so that is taken only if other is for the same one.
func (c Command) Or(other Command) Command {
	c.GOOS = cmp.Or(c.GOOS, other.GOOS)
	c.GOARCH = cmp.Or(c.GOARCH, other.GOARCH)
	c.Tags = cmp.Or(c.Tags, other.Tags)
	c.FIPS140 = cmp.Or(c.FIPS140, other.FIPS140)
	if cmp.Or(other.GOOS, c.GOOS) == c.GOOS && cmp.Or(other.GOARCH, c.GOARCH) == c.GOARCH {
		c.CGOEnabled = cmp.Or(c.CGOEnabled, other.CGOEnabled)
	}
	return c
}
