package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/record"
)

// This file shows the recordings and the settings of a profile.

func recordedWords(r *bridge.Sufficiency) string {
	if r == nil {
		return ""
	}
	words := plural(r.Samples, "sample")
	if !r.TooFew {
		return words + ", which is enough"
	}
	if r.Unseen >= 1 {
		words += fmt.Sprintf(", which miss about %.0f%% of the call weight", r.Unseen)
	}
	return words + ": too few to stand alone; record for more -seconds, or while the program is busier"
}

var dropMeanings = map[bridge.DropReason]string{
	bridge.DroppedAsked:    "dropped, as -drop asks",
	bridge.DroppedFaded:    "dropped: by its age and its samples, it has under 1/64 of the heaviest one's weight",
	bridge.DroppedCrowded:  "dropped: it is the lightest of more than eight",
	bridge.DroppedReplaced: "replaced",
	bridge.DroppedMerged:   "dropped, as on one side of the merge",
	bridge.DroppedEdited:   "no longer kept apart, since another tool has edited the file",
}

func dateWords(t time.Time) string {
	if t.IsZero() {
		return "unknown time"
	}
	return t.Format("2006-01-02 15:04")
}

// recordingSections lists the recordings, and those that were dropped. If they have not changed, only -v shows them.
func (r Result) recordingSections(st style) []section {
	holds := section{label: "holds", headings: []string{"Recording", "Time (UTC)", "Samples:", "Share"}}
	for _, x := range slices.Concat(r.Recordings, r.Dropped) {
		holds.add(cells(st.quote(x.ID), dateWords(x.Time), fmt.Sprint(x.Samples), cmp.Or(dropMeanings[x.Dropped], pct(x.Share)+" of the weight"))...)
	}
	holds.minor = r.Record == nil && r.Dropped == nil && !r.JoinsSides && r.Why != bridge.WhyRecordings
	return []section{{label: "recorded", text: recordedWords(r.Record)}, r.benchmarkSection(st), holds}
}

// briefBenchmarks is how many recorded benchmarks are listed without -v.
const briefBenchmarks = 10

func (r Result) benchmarkSection(st style) section {
	const longSetUp = 50 // percent
	s := section{label: "from", headings: []string{"Share:", "Benchmark"}, brief: briefBenchmarks}
	for _, b := range slices.SortedStableFunc(slices.Values(r.Benchmarks), func(a, b record.Benchmark) int { return cmp.Compare(b.Share, a.Share) }) {
		s.text = "benchmarks, which only stand in for real use; " + st.command("pgorefresh record -- ARGS") + " records the program itself"
		name := st.quote(benchmarkName(b.Package, b.Name))
		if b.Untimed > longSetUp {
			name += fmt.Sprintf(" (%.0f%% of it set-up)", b.Untimed)
		}
		s.add(cells(pct(b.Share), name)...)
	}
	return s
}

var settingMeanings = map[bridge.SettingReason]string{
	bridge.SettingAsked:    "as asked",
	bridge.SettingMerged:   "as in the other profile",
	bridge.SettingBuild:    "as in the build that this is for",
	bridge.SettingDefault:  "which is today's default",
	bridge.SettingObsolete: "since no recording has that function any more",
}

// settingSections describes each change of a setting that no flag has named. That includes the choices that tune -clear forgets.
func (r Result) settingSections(st style) []section {
	var list []section
	for _, s := range r.Settings {
		if s.Why != bridge.SettingAsked || s.Name.Flag() == settings.TunedKey && r.Tune == nil {
			was, is := st.quote(cmp.Or(s.Old, "off")), st.quote(cmp.Or(s.New, "off"))
			list = append(list, section{label: "setting", text: fmt.Sprintf("%s was %s and is %s, %s", st.quote(string(s.Name)), was, is, settingMeanings[s.Why])})
		}
	}
	return list
}

// targetWords names the build that a profile is for.
func targetWords(t bridge.Target, st style) string {
	cgo := " without cgo"
	if t.CGOEnabled == "1" {
		cgo = " with cgo"
	}
	words := st.quote(t.GOOS+"/"+t.GOARCH) + cgo
	if t.Tags != "" {
		words += ", tags " + st.quote(t.Tags)
	}
	if t.FIPS140 != "" {
		words += ", FIPS 140 " + st.quote(t.FIPS140)
	}
	return words
}
