package main

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
)

// The measures of the chart, in pixels.
const (
	chartWidth = 720
	nameWidth  = 90
	headHeight = 62
	barHeight  = 8
	rowHeight  = 24
)

// gridStep is the distance between the vertical lines, in percent.
const gridStep = 5

// charted are the builds that get a bar.
var charted = []struct {
	build         int
	label, colour string
}{
	{withRefreshed, "old profile, refreshed", "#0b7cad"},
	{withFresh, "new recording", "#b4b9c0"},
}

// drawChart returns an SVG image of the savings with their margins, from the best program to the worst.
func drawChart(rows []timeRow, mean timeRow) []byte {
	bestFirst := func(a, b timeRow) int {
		return cmp.Compare(b.saved[withRefreshed].Percent, a.saved[withRefreshed].Percent)
	}
	rows = append(slices.SortedFunc(slices.Values(rows), bestFirst), mean)
	low, high := 0.0, 0.0
	for _, r := range rows {
		for _, c := range charted {
			s := r.saved[c.build]
			low, high = min(low, s.Percent-s.Margin), max(high, s.Percent+s.Margin)
		}
	}
	x := func(percent float64) float64 { return nameWidth + (percent-low)/(high-low+1)*(chartWidth-nameWidth) }
	bottom := headHeight + rowHeight*len(rows)

	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">`+"\n", chartWidth, bottom+rowHeight)
	fmt.Fprintln(&svg, `<rect width="100%" height="100%" fill="white"/>`)
	fmt.Fprintf(&svg, `<text x="%d" y="20" font-weight="bold">CPU time saved against a build without PGO, with 95%% margins</text>`+"\n", nameWidth)
	for i, c := range charted {
		left := nameWidth + i*chartWidth/4
		fmt.Fprintf(&svg, `<rect x="%d" y="33" width="12" height="12" fill="%s"/><text x="%d" y="44">%s</text>`+"\n", left, c.colour, left+18, c.label)
	}
	for percent := gridStep * int(math.Ceil(low/gridStep)); float64(percent) <= high; percent += gridStep {
		fmt.Fprintf(&svg, `<path d="M%.1[1]f %[2]dV%[3]d" stroke="#ddd"/><text x="%.1[1]f" y="%[4]d" text-anchor="middle">%[5]d%%</text>`+"\n",
			x(float64(percent)), headHeight-barHeight, bottom, bottom+2*barHeight, percent)
	}
	for i, r := range rows {
		top := headHeight + i*rowHeight
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", nameWidth-barHeight, top+barHeight*3/2, html.EscapeString(r.name))
		for k, c := range charted {
			s, y := r.saved[c.build], top+k*barHeight
			fmt.Fprintf(&svg, `<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>`, x(min(0, s.Percent)), y, math.Abs(x(s.Percent)-x(0)), barHeight, c.colour)
			fmt.Fprintf(&svg, `<path d="M%.1f %dH%.1f" stroke="#333"/>`+"\n", x(s.Percent-s.Margin), y+barHeight/2, x(s.Percent+s.Margin))
		}
	}
	fmt.Fprintln(&svg, "</svg>")
	return svg.Bytes()
}
