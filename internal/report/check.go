package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/check"
)

// This file shows the figures that a check judges.

// briefMissing is how many of the calls that a profile lacks are named without -v.
const briefMissing = 5

func (r Result) checkSections(st style) []section {
	c := r.Check
	if c == nil {
		return nil
	}
	limits := section{label: "check", headings: []string{"Figure", "Value:", "Limit", "Verdict", "Meaning"}}
	add := func(fault check.Fault, value, limit, meaning string) {
		verdict := green.of("within")
		if slices.Contains(c.Faults, fault) {
			verdict = red.of("over")
		}
		limits.add(span{plain, string(fault)}, span{plain, value}, span{plain, limit}, verdict, span{dim, meaning})
	}
	add(check.Stale, pct(c.Stale), fmt.Sprintf("-max-stale %g%%", c.MaxStale), "of the profile is on calls that a refresh brings back")
	add(check.Lost, pct(c.Lost), fmt.Sprintf("-max-lost %g%%", c.MaxLost), "is on calls that today's code lacks")
	if c.MaxDecay < check.DefaultLimits.Decay {
		add(check.Decayed, pct(c.Decay), fmt.Sprintf("-max-decay %g%%", c.MaxDecay), "of the planned calls are not optimized")
	}
	against := section{label: "against", headings: []string{"Share:", "Call that it lacks"}, brief: briefMissing}
	if d := c.Against; d != nil {
		add(check.Missing, pct(d.AtLeast), fmt.Sprintf("-max-missing %g%%", c.MaxMissing), "of the new sample, at least, is not hot in it")
		against.text = fmt.Sprintf("%s of the new sample's calls are not hot in the profile; allowing for the noise of %s, at least %s",
			pct(d.Missing), plural(d.Samples, "sample"), pct(d.AtLeast))
		for _, call := range d.Calls {
			against.add(span{yellow, pct(percent(call.Samples, d.Samples))}, span{plain, st.site(call.Site)})
		}
	}
	if c.MaxAgeDays > 0 {
		age := daysWords(c.AgeDays)
		if r.Recorded.IsZero() {
			age = "unknown"
		}
		add(check.Old, age, "-max-age "+daysWords(c.MaxAgeDays), "since the newest recording")
	}
	return []section{{label: "profile", text: r.age()}, against, limits}
}

func daysWords(days float64) string {
	if days < 1 {
		return time.Duration(days * float64(check.Day)).Round(time.Second).String()
	}
	return strconv.FormatFloat(math.Round(10*days)/10, 'f', -1, 64) + "d"
}

// age says when a checked profile was recorded and how often it was refreshed.
func (r Result) age() string {
	recorded := "recorded at an unknown time"
	if !r.Recorded.IsZero() {
		recorded = "recorded " + r.Recorded.Format(time.DateOnly)
		if days := int(r.Check.Now.Sub(r.Recorded) / check.Day); days > 0 {
			recorded += " (" + plural(days, "day") + " ago)"
		}
	}
	if r.Refreshes == 0 {
		return recorded + ", never refreshed"
	}
	return recorded + ", refreshed " + plural(r.Refreshes, "time")
}
