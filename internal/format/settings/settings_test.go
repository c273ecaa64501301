package settings

import (
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/pgorefresh/pgorefresh/internal/gocmd"
)

func TestEveryFieldHasAKey(t *testing.T) {
	const maps = 3 // Renames, NoInline and Choices
	fields := reflect.TypeFor[Settings]().NumField() - 1 + reflect.TypeFor[gocmd.Target]().NumField()
	if len(scalars)+maps != fields {
		t.Errorf("the settings have %d fields, and keys.go knows %d", fields, len(scalars)+maps)
	}
}

func TestMergeGoesKeyByKey(t *testing.T) {
	memory := func(edit func(*Settings)) Memory {
		s := Default()
		s.Renames, s.NoInline, s.Choices = map[string]string{"a": "b", "c": "d"}, []string{"f", "g"}, map[string]Choice{"h": Flat}
		edit(&s)
		return Memory{Settings: s}
	}
	base := memory(func(*Settings) {})
	ours := memory(func(s *Settings) {
		s.HalfLife, s.Tags, s.NoInline = time.Hour, "ours", []string{"f"}
		s.Renames["e"] = ""
	})
	theirs := memory(func(s *Settings) {
		s.Guess, s.Tags, s.NoInline, s.Choices["h"] = false, "theirs", []string{"f", "g", "k"}, None
		delete(s.Renames, "a")
	})
	want := map[Key]string{
		"-half-life": "1h0m0s", "-tags": "ours", "-nested": "on", "-withhold": "on",
		"-rename c": "d", "-rename e": "forbidden", "-noinline f": "on", "-noinline k": "on", "tuned h": "none",
	}
	if diff := cmp.Diff(want, Merge(base, ours, theirs).Settings.Values()); diff != "" {
		t.Errorf("merged (-want +got):\n%s", diff)
	}
}

func TestPlatformPrecedence(t *testing.T) {
	on := func(goos string) gocmd.Command { return gocmd.Command{GOOS: goos} }
	file := &Memory{Settings: Settings{Target: gocmd.Target{GOOS: "file"}}}
	for _, c := range []struct {
		from  Sources
		want  string
		notes int
	}{
		{Sources{Environment: on("shell")}, "shell", 0},
		{Sources{Environment: on("shell"), Recorded: on("recording")}, "recording", 1},
		{Sources{Environment: on("shell"), File: file}, "file", 1},
		{Sources{Environment: on("shell"), File: file, ForThisShell: true}, "shell", 0},
		{Sources{File: file, ForThisShell: true}, "file", 0},
		{Sources{Environment: on("shell"), File: file, Flags: Flags{Go: on("flag")}}, "flag", 0},
	} {
		if got, err := Resolve(c.from); err != nil || got.Go.GOOS != c.want || len(got.Notes) != c.notes {
			t.Errorf("%+v gives %s with the notes %v (%v), want %s", c.from, got.Go.GOOS, got.Notes, err, c.want)
		}
	}
}
