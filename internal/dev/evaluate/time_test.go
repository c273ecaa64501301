package main

import (
	"encoding/xml"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
)

func timeRows() []timeRow {
	saved := func(stale, fresh, refreshed, margin float64) [builds]timing.Saving {
		return [builds]timing.Saving{{}, {Percent: stale, Margin: margin}, {Percent: fresh, Margin: margin}, {Percent: refreshed, Margin: margin}}
	}
	return []timeRow{
		{"slower", saved(-3, 0.6, -7, 0.8), [builds]float64{100, 100, 100, 100}, [builds]float64{10, 10, 10, 10}, 0.25},
		{"faster", saved(1, 7, 14, 0.6), [builds]float64{200, 200, 288, 242}, [builds]float64{10, 10, 22.5, 40}, 4},
	}
}

func TestMeanRow(t *testing.T) {
	const want = "| Mean | -1.0 ±0.5 | 3.8 ±0.5 | 3.5 ±0.5 | +10.0% (+20.0%) | +100% (+50%) | 1.00 s, 5.0% |\n"
	if got := meanRow(timeRows()).String(); got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestChart(t *testing.T) {
	type rect struct {
		X     float64 `xml:"x,attr"`
		Width string  `xml:"width,attr"`
	}
	var svg struct {
		Texts []string `xml:"text"`
		Rects []rect   `xml:"rect"`
	}
	if err := xml.Unmarshal(drawChart(timeRows(), meanRow(timeRows())), &svg); err != nil {
		t.Fatal(err)
	}
	if names := svg.Texts[len(svg.Texts)-3:]; !slices.Equal(names, []string{"faster", "slower", "Mean"}) {
		t.Errorf("the rows are %q", names)
	}
	// A gain of 14% starts at zero. A loss of 7% ends there, and is half as long.
	bars := svg.Rects[len(svg.Rects)-3*len(charted):]
	gain, loss := bars[0], bars[len(charted)]
	if width, _ := strconv.ParseFloat(gain.Width, 64); math.Abs(gain.X-loss.X-width/2) > 0.2 {
		t.Errorf("the gain is drawn as %+v, and the loss as %+v", gain, loss)
	}
}
