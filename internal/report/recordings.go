package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/check"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
)

// This file shows the recordings of a profile, and how it compares with a new one.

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

// recordingCells returns a recording's ID, time, samples, and its share or what became of it.
func recordingCells(r bridge.Recording) []string {
	fate := cmp.Or(dropMeanings[r.Dropped], pct(r.Share)+" of the weight")
	return []string{r.ID, dateWords(r.Time), plural(r.Samples, "sample"), fate}
}

// recordingRows returns the recordings and those that were dropped. Without all, a single recording needs no list.
func (r Result) recordingRows(all bool) [][]string {
	var rows [][]string
	for _, x := range slices.Concat(r.Recordings, r.Dropped) {
		rows = append(rows, recordingCells(x))
	}
	if len(rows) == 1 && !all && r.Record == nil {
		return nil
	}
	return rows
}

// briefRecordings is how many recordings are listed without -v. Those that were dropped always are.
const briefRecordings = 8

func (p Printer) recordings(r Result) {
	p.note("recorded", recordedWords(r.Record))
	var rows [][]span
	listed := p.limit(briefRecordings, len(r.Recordings))
	for i, cells := range r.recordingRows(p.Verbose) {
		if i < listed || i >= len(r.Recordings) {
			rows = append(rows, []span{{plain, cells[0]}, {plain, cells[1]}, {plain, cells[2]}, {plain, cells[3]}})
		}
	}
	p.table("holds", "llrl", rows)
	if more := len(r.Recordings) - listed; more > 0 {
		p.field("", dim.of("and %d more (-v lists them)", more))
	}
}

func (m *markdown) recordings(r Result) {
	rows := r.recordingRows(false)
	for _, cells := range rows {
		cells[0] = code(cells[0])
	}
	m.folded("Recordings", []string{"ID", "Recorded (UTC)", "Samples:", "Share"}, rows)
}

// driftWords says how much of a new sample a profile lacks.
func driftWords(d *check.Drift) string {
	return fmt.Sprintf("%s of the new sample's calls are not hot in the profile; allowing for the noise of %s, at least %s",
		pct(d.Missing), plural(d.Samples, "sample"), pct(d.AtLeast))
}

// briefMissing is how many of those calls are named without -v.
const briefMissing = 5

func (p Printer) drift(d *check.Drift) {
	p.note("against", driftWords(d))
	var rows [][]span
	for _, c := range first(d.Calls, p.limit(briefMissing, len(d.Calls))) {
		rows = append(rows, []span{yellow.of("%s", pct(percent(c.Samples, d.Samples))), plain.of("%s %+d -> %s", p.name(c.Caller), c.Offset, p.name(c.Callee))})
	}
	p.table("lacks", "rl", rows)
	if more := len(d.Calls) - len(rows); more > 0 {
		p.field("", dim.of("and %d more (-v lists them)", more))
	}
}

func (m *markdown) drift(d *check.Drift) {
	m.paragraph("%s.", driftWords(d))
	var rows [][]string
	for _, c := range d.Calls {
		rows = append(rows, []string{pct(percent(c.Samples, d.Samples)), code(short(c.Caller)), fmt.Sprintf("%+d", c.Offset), code(short(c.Callee))})
	}
	m.folded("Hot calls that the profile lacks", []string{"Of the sample:", "Caller", "Line:", "Callee"}, rows)
}

var settingMeanings = map[bridge.SettingReason]string{
	bridge.SettingAsked:    "as asked",
	bridge.SettingMerged:   "as in the other profile",
	bridge.SettingBuild:    "as in the build that this is for",
	bridge.SettingDefault:  "which is today's default",
	bridge.SettingObsolete: "since no recording has that function any more",
}

// settingWords describes each change of a setting that no flag has named. That includes the choices that tune -clear forgets.
func (r Result) settingWords(quote quoter) []string {
	var list []string
	for _, s := range r.Settings {
		if s.Why != bridge.SettingAsked || s.Name.Flag() == settings.TunedKey && r.Tune == nil {
			list = append(list, fmt.Sprintf("%s was %s and is %s, %s", quote(string(s.Name)), quote(cmp.Or(s.Old, "off")), quote(cmp.Or(s.New, "off")), settingMeanings[s.Why]))
		}
	}
	return list
}

// targetWords names the build that a profile is for.
func targetWords(t bridge.Target) string {
	words := t.GOOS + "/" + t.GOARCH + " without cgo"
	if t.CGOEnabled == "1" {
		words = t.GOOS + "/" + t.GOARCH + " with cgo"
	}
	if t.Tags != "" {
		words += ", tags " + t.Tags
	}
	if t.FIPS140 != "" {
		words += ", FIPS 140 " + t.FIPS140
	}
	return words
}
