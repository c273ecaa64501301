package diff

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
)

type call = recording.Call

func hot(caller string, offset int, callee string, weight int64) call {
	e := edges.Edge{Caller: caller, Offset: offset, Callee: callee}
	return call{Edge: e, Weight: weight, Hot: true, Recorded: []edges.Edge{e}}
}

// carried returns c in another place.
func carried(c call, caller string, offset int, callee string) call {
	c.Edge = edges.Edge{Caller: caller, Offset: offset, Callee: callee}
	return c
}

func with(c call, change func(*call)) call {
	change(&c)
	return c
}

func TestCalls(t *testing.T) {
	fg, fh := hot("f", 1, "g", 30), hot("f", 2, "h", 10)
	for name, test := range map[string]struct {
		old, now []call
		want     []string
	}{
		"another weight":      {[]call{fg}, []call{hot("f", 1, "g", 99)}, nil},
		"hot":                 {[]call{fg}, []call{fg, fh}, []string{"f: hot <nil> &{f 2 h} 25%"}},
		"cold":                {[]call{fg, fh}, []call{fg, with(fh, func(c *call) { c.Hot = false })}, []string{"f: cold &{f 2 h} <nil> 25%"}},
		"lost":                {[]call{fg}, []call{with(carried(fg, "f", -9, "g"), func(c *call) { c.Parked = true })}, []string{"f: lost &{f 1 g} <nil> 100%"}},
		"withheld":            {[]call{fg}, []call{with(fg, func(c *call) { c.Withheld = recording.LargeCode })}, []string{"f: withheld &{f 1 g} <nil> 100%"}},
		"moved":               {[]call{fg}, []call{carried(fg, "f", 4, "g")}, []string{"f: moved &{f 1 g} &{f 4 g} 100%"}},
		"moved, and recorded": {[]call{fg}, []call{hot("f", 4, "g", 5)}, []string{"f: moved &{f 1 g} &{f 4 g} 100%"}},
		"one of two is no move": {
			[]call{fg},
			[]call{hot("f", 4, "g", 3), hot("f", 5, "g", 1)},
			[]string{"f: cold &{f 1 g} <nil> 100%", "f: hot <nil> &{f 4 g} 75%", "f: hot <nil> &{f 5 g} 25%"},
		},
		"a renamed caller keeps its calls together": {
			[]call{fg, fh},
			[]call{carried(fg, "F", 1, "g")},
			[]string{"F: renamed &{f 1 g} &{F 1 g} 100%", "F: cold &{f 2 h} <nil> 25%"},
		},
		"the heaviest function is first": {
			nil,
			[]call{hot("a", 1, "x", 4), hot("b", 1, "x", 3), hot("b", 2, "y", 3)},
			[]string{"b: hot <nil> &{b 1 x} 30%", "b: hot <nil> &{b 2 y} 30%", "a: hot <nil> &{a 1 x} 40%"},
		},
	} {
		var got []string
		for _, f := range Compare(Content{Calls: test.old}, Content{Calls: test.now}).Functions {
			for _, c := range f.Calls {
				got = append(got, fmt.Sprintf("%s: %s %v %v %.0f%%", f.Name, c.Kind, c.Old, c.New, c.Share))
			}
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAllButCalls(t *testing.T) {
	key := func(offset int, callee string) call {
		return call{Edge: edges.Edge{Caller: "f", Offset: offset, Callee: callee}, Weight: 1, Hot: true, Inferred: recording.Nested}
	}
	old := Content{
		Calls:      []call{key(70, "moves"), key(80, "goes")},
		Settings:   map[settings.Key]string{"-guess": "on", "-tags": "a", "-goos": "linux"},
		Recordings: []recording.Recording{{ID: "fades", Share: 60}, {ID: "goes", Share: 20}, {ID: "stays", Share: 20}},
	}
	now := Content{
		Calls:      []call{key(71, "moves"), key(90, "comes"), key(91, "comes too")},
		Settings:   map[settings.Key]string{"-nested": "on", "-tags": "b", "-goos": "linux"},
		Recordings: []recording.Recording{{ID: "comes", Share: 50}, {ID: "fades", Share: 30}, {ID: "stays", Share: 20}},
	}
	want := Diff{
		Inferred: InferredCalls{Added: 2, Removed: 1, Moved: 1},
		Settings: []settings.Difference{{Name: "-guess", Old: "on"}, {Name: "-nested", New: "on"}, {Name: "-tags", Old: "a", New: "b"}},
		Recordings: []ChangedRecording{
			{recording.Recording{ID: "comes", Share: 50}, 0},
			{recording.Recording{ID: "fades", Share: 30}, 60},
			{recording.Recording{ID: "goes"}, 20},
		},
	}
	if diff := cmp.Diff(want, Compare(old, now)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if d := Compare(now, now); !d.Empty() {
		t.Errorf("a profile differs from itself: %+v", d)
	}
}
