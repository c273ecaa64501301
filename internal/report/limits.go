package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/check"
)

// A limit is one of the figures that a check judges.
type limit struct {
	name, meaning string
	value, most   string
	flag          string // what stands before most on a terminal
	over          bool
}

// limits returns the figures of a check.
func (r Result) limits() []limit {
	c := r.Check
	share := func(name, meaning, flag string, value, most float64, over bool) limit {
		return limit{name, meaning, pct(value), fmt.Sprintf("%g%%", most), flag, over}
	}
	limits := []limit{
		share("stale", "a refresh brings it back", "-max-stale", c.Stale, c.MaxStale, c.Over.Stale),
		share("lost", "it has no place in today's code", "-max-lost", c.Lost, c.MaxLost, c.Over.Lost),
	}
	if r.StaleNested > 0 {
		limits = append(limits, share("moved", "a share of the nested keys", "the limit of", r.StaleNested, c.MaxStaleKeys, c.Over.StaleKeys))
	}
	if c.Against != nil {
		limits = append(limits, share("missing", "the least share of the new sample that it lacks", "-max-missing", c.Against.AtLeast, c.MaxMissing, c.Over.Missing))
	}
	if c.MaxAgeDays > 0 {
		age := daysWords(c.AgeDays)
		if r.Recorded.IsZero() {
			age = "unknown"
		}
		limits = append(limits, limit{"age", "of the newest recording", age, daysWords(c.MaxAgeDays), "-max-age", c.Over.Age})
	}
	return limits
}

func daysWords(days float64) string {
	if days < 1 {
		return time.Duration(days * float64(check.Day)).Round(time.Second).String()
	}
	return strconv.FormatFloat(math.Round(10*days)/10, 'f', -1, 64) + "d"
}

func (p Printer) check(r Result) {
	p.note("profile", r.age())
	if d := r.Check.Against; d != nil {
		p.drift(d)
	}
	var rows [][]span
	for _, l := range r.limits() {
		verdict := green.of("within")
		if l.over {
			verdict = red.of("over")
		}
		rows = append(rows, []span{{plain, l.name}, {plain, l.value}, verdict, plain.of("%s %s", l.flag, l.most)})
	}
	p.table("check", "lrll", rows)
}

func (m *markdown) check(r Result) {
	var rows [][]string
	for _, l := range r.limits() {
		verdict := "within"
		if l.over {
			verdict = "**over**"
		}
		rows = append(rows, []string{l.name + ": " + l.meaning, l.value, l.most, verdict})
	}
	m.table([]string{"Check", "Hot weight:", "Limit:", "Verdict"}, rows, markdownRows)
	m.paragraph("The profile was %s.", r.age())
	if d := r.Check.Against; d != nil {
		m.drift(d)
	}
}

// checkNotes returns the figures of a check as notes of the HTML page.
func (r Result) checkNotes() []note {
	var limits []string
	for _, l := range r.limits() {
		limits = append(limits, fmt.Sprintf("%s %s, of %s allowed", l.name, l.value, l.most))
	}
	notes := []note{{"Profile", r.age()}, {"Limits", strings.Join(limits, "; ")}}
	if d := r.Check.Against; d != nil {
		notes = append(notes, note{"New sample", driftWords(d)})
	}
	return notes
}
