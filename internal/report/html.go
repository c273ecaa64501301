package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
	//go:embed page_function.js
	functionJS string
	//go:embed page_graph.js
	graphJS string
)

// overviewModules is how many modules are shown. The others unfold.
const overviewModules = 8

// HTML writes one page that needs no other file and no network. The overview
// is plain HTML. The functions are data, which the page's script shows on demand.
func HTML(w io.Writer, results []Result) error {
	t, err := template.New("page").Funcs(template.FuncMap{"pct": pct, "text": printable}).Parse(pageHTML)
	if err != nil {
		return err
	}
	// A browser drops carriage returns before it checks a hash.
	style, script := strings.ReplaceAll(pageCSS, "\r", ""), strings.ReplaceAll(`"use strict";`+"\n"+graphJS+functionJS+pageJS, "\r", "")
	page := struct {
		Policy   string
		Style    template.CSS
		Script   template.JS
		Sections []section
	}{
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src '%s'; script-src '%s'", digest(style), digest(script)),
		Style:  template.CSS(style), Script: template.JS(script),
	}
	for _, r := range results {
		page.Sections = append(page.Sections, newSection(r))
	}
	return t.Execute(w, page)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// A section is the part of the page for one package.
type section struct {
	Title, Status, Advice string
	Empty                 string // why there are no figures
	Changed, Failed       bool
	Pending               bool // the refresh was not written
	Before, After         float64
	Kept, Stale, Lost     string // the headline figures, which add up to 100%
	BeforeBar, AfterBar   []segment
	Bench                 *grid
	Notes                 []note
	Lists                 []list
	Recordings            *grid
	Modules, MoreModules  []moduleRow
	Rows                  []functionRow
	Details               []functionDetail // in the order of Rows
}

// A segment is a part of a bar. Its class is a quality, "fits" or "stale".
type segment struct {
	Class, Meaning string
	Start, Share   float64
	Figure         string
}

type moduleRow struct {
	bridge.Module
	Share float64
	Bar   []segment
}

// A grid is a small table of text, with some remarks below it.
type grid struct {
	Title    string
	Headings []string
	Rows     [][]string
	Remarks  []string
}

func newSection(r Result) section {
	s := section{
		Title:   r.title(),
		Status:  r.status(unquoted),
		Changed: r.Changed,
		Failed:  r.Check != nil && !r.Check.OK,
		Pending: r.Changed && !r.Written,
		Before:  r.Before,
		After:   r.After,
		Notes:   r.documentNotes(unquoted),
	}
	if r.empty() {
		s.Empty = sentence(noSamples)
		return s
	}
	if advice := r.advice(); advice != "" {
		s.Advice = sentence(advice)
	}
	if r.Bench != nil {
		s.Bench = benchGrid(r.Bench)
	}
	if r.Check != nil {
		s.Notes = append(s.Notes, r.checkNotes()...)
	}
	if rows := r.recordingRows(true); rows != nil {
		s.Recordings = &grid{Title: "Recordings", Headings: []string{"ID", "Recorded (UTC)", "Samples", "Share"}, Rows: rows}
	}
	figures := partsOfWhole(r.Before, r.Stale(), r.Lost())
	s.Kept, s.Stale, s.Lost = figures[0], figures[1], figures[2]
	s.BeforeBar = []segment{
		{Class: "fits", Share: r.Before},
		{Class: "stale", Start: r.Before, Share: 100 - r.Before, Figure: partsOfWhole(r.Before, 100-r.Before)[1]},
	}
	s.AfterBar = bar(r.Hot)

	var modules []moduleRow
	for _, m := range r.Modules {
		modules = append(modules, moduleRow{m, r.share(m.Hot.Checked()), bar(m.Hot)})
	}
	s.Modules = first(modules, overviewModules)
	s.MoreModules = modules[len(s.Modules):]

	functions := newFunctionIndex(r)
	for i := range r.Functions {
		s.Rows = append(s.Rows, functions.row(i))
		s.Details = append(s.Details, functions.detail(i))
	}
	s.Lists = overviewLists(r, functions)
	return s
}

func bar(w bridge.Weights) (segments []segment) {
	start := 0.0
	for _, s := range byQuality(w) {
		segments = append(segments, segment{Class: s.Quality.String(), Meaning: qualityMeanings[s.Quality], Start: start, Share: s.Share, Figure: s.Figure})
		start += s.Share
	}
	return segments
}
