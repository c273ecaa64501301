// Package target decides which build a profile is for: its platform, its tags
// and the other settings that select the files.
//
// Flags, the environment and the profile's memory each give some of those. Until all
// are known they are held in a [gotool.Command], in which empty means "not chosen".
package target

import (
	"cmp"
	"strings"

	"github.com/pgorefresh/pgorefresh/gotool"
)

// A Target holds the settings that select the files of a build, as a profile remembers them.
type Target struct {
	GOOS       string `json:"goos,omitempty"`
	GOARCH     string `json:"goarch,omitempty"`
	CGOEnabled string `json:"cgo,omitempty"`
	Tags       string `json:"tags,omitempty"`    // separated by commas
	FIPS140    string `json:"fips140,omitempty"` // empty for off
}

// FIPSOff is the value of GOFIPS140 for an ordinary build.
const FIPSOff = "off"

// Of returns the target of a command whose settings have all been chosen.
func Of(cmd gotool.Command) Target {
	t := Target{GOOS: cmd.GOOS, GOARCH: cmd.GOARCH, CGOEnabled: cmd.CGOEnabled, Tags: strings.Join(SplitTags(cmd.Tags), ",")}
	if cmd.FIPS140 != FIPSOff {
		t.FIPS140 = cmd.FIPS140
	}
	return t
}

// SplitTags returns the tags in a list, which the go command takes with commas or with spaces.
func SplitTags(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}

// Command returns a command that builds for t, whatever the environment says.
func (t Target) Command() gotool.Command {
	return gotool.Command{
		GOOS:       t.GOOS,
		GOARCH:     t.GOARCH,
		CGOEnabled: t.CGOEnabled,
		Tags:       cmp.Or(t.Tags, gotool.NoTags),
		FIPS140:    cmp.Or(t.FIPS140, FIPSOff),
	}
}

// Fill returns cmd with the settings that it leaves open taken from other. Whether
// cgo is enabled depends on the platform, so that is not taken from another platform's.
func Fill(cmd, other gotool.Command) gotool.Command {
	cmd.GOOS = cmp.Or(cmd.GOOS, other.GOOS)
	cmd.GOARCH = cmp.Or(cmd.GOARCH, other.GOARCH)
	cmd.Tags = cmp.Or(cmd.Tags, other.Tags)
	cmd.FIPS140 = cmp.Or(cmd.FIPS140, other.FIPS140)
	if cmp.Or(other.GOOS, cmd.GOOS) == cmd.GOOS && cmp.Or(other.GOARCH, cmd.GOARCH) == cmd.GOARCH {
		cmd.CGOEnabled = cmp.Or(cmd.CGOEnabled, other.CGOEnabled)
	}
	return cmd
}

// A Difference is a setting for which the environment asks for another value than the one that is used.
type Difference struct {
	Variable    string // such as "GOOS"; for the tags it is "GOFLAGS"
	Asked, Used string
}

// Differences returns the settings in which t is not what env asks for.
func (t Target) Differences(env gotool.Command) []Difference {
	asked := Of(Fill(env, t.Command()))
	var found []Difference
	for _, d := range []Difference{
		{"GOOS", asked.GOOS, t.GOOS},
		{"GOARCH", asked.GOARCH, t.GOARCH},
		{"CGO_ENABLED", cmp.Or(asked.CGOEnabled, t.CGOEnabled), t.CGOEnabled},
		{"GOFLAGS", "-tags=" + asked.Tags, "-tags=" + t.Tags},
		{"GOFIPS140", cmp.Or(asked.FIPS140, FIPSOff), cmp.Or(t.FIPS140, FIPSOff)},
	} {
		if d.Asked != d.Used {
			found = append(found, d)
		}
	}
	return found
}
