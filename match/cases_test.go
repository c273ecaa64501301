package match

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "rewrite the expected outcomes in testdata")

// A case is a txtar archive in testdata. Its files old/*.go and new/*.go are the two
// programs, and "stacks" holds the samples. These two hold the expected outcomes, and
// a case is run in each way for which it has one.
const (
	withOldCode  = "with the old code"
	profileAlone = "from the profile alone"
)

// A run is a case, run in one way.
type run struct {
	*fixture
	path    string
	archive *txtar.Archive
	want    *txtar.File
}

func (r run) outcomes() []outcome {
	return r.fixture.outcomes(r.match(Options{NameDistance: DefaultNameDistance}))
}

func loadRuns(t *testing.T) []run {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	var runs []run
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		archive := txtar.Parse([]byte(strings.ReplaceAll(string(content), "\r", "")))
		texts := func(prefix string) (found []string) {
			for _, f := range archive.Files {
				if strings.HasPrefix(f.Name, prefix) {
					found = append(found, string(f.Data))
				}
			}
			return found
		}
		stacks := strings.Split(strings.TrimSpace(texts("stacks")[0]), "\n")
		old, today := model(t, texts("old/")...), model(t, texts("new/")...)
		for i, f := range archive.Files {
			if f.Name == withOldCode || f.Name == profileAlone {
				runs = append(runs, run{newFixture(old, today, f.Name == profileAlone, stacks), path, archive, &archive.Files[i]})
			}
		}
	}
	return runs
}

func TestCases(t *testing.T) {
	for _, r := range loadRuns(t) {
		var got strings.Builder
		for _, o := range r.outcomes() {
			got.WriteString(o.what)
			if o.why != "" {
				got.WriteString(" (" + o.why + ")")
			}
			got.WriteString("\n")
		}
		if *update {
			r.want.Data = []byte(got.String())
			if err := os.WriteFile(r.path, txtar.Format(r.archive), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if got.String() != string(r.want.Data) {
			t.Errorf("%s, %s:\ngot\n%swant\n%s", r.path, r.want.Name, &got, r.want.Data)
		}
	}
}

// TestEveryPartDecides switches off each rule, pass and strategy in turn. Some case must then
// have another match, place or quality. It is not enough that another rule gets the credit.
func TestEveryPartDecides(t *testing.T) {
	runs := loadRuns(t)
	results := func() (all []string) {
		for _, r := range runs {
			for _, o := range r.outcomes() {
				all = append(all, o.what)
			}
		}
		return all
	}
	withAll := results()
	t.Cleanup(func() { without = "" })
	for _, part := range parts() {
		without = part
		if slices.Equal(results(), withAll) {
			t.Errorf("no case depends on %s: add one, or delete it", part)
		}
	}
}
