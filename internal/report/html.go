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
	t, err := template.New("page").Funcs(template.FuncMap{"pct": pct, "text": printable, "sentence": sentence}).Parse(pageHTML)
	if err != nil {
		return err
	}
	// A browser drops carriage returns before it checks a hash.
	style, script := strings.ReplaceAll(pageCSS, "\r", ""), strings.ReplaceAll(`"use strict";`+"\n"+graphJS+functionJS+pageJS, "\r", "")
	page := struct {
		Policy   string
		Style    template.CSS
		Script   template.JS
		Sections []packagePart
	}{
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src '%s'; script-src '%s'", digest(style), digest(script)),
		Style:  template.CSS(style), Script: template.JS(script),
	}
	for _, r := range results {
		page.Sections = append(page.Sections, newPackagePart(r))
	}
	return t.Execute(w, page)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// A packagePart is the part of the page for one package.
type packagePart struct {
	Title, Headline, Status, Next, Warning string
	Figures                                bool // there is something to show in them
	Changed, Failed                        bool
	Pending                                bool // the refresh was not written
	Before, After                          float64
	Optimized                              bridge.Optimized
	Lost                                   float64
	BeforeBar, AfterBar                    []segment
	Notes                                  []note
	Grids                                  []grid
	Lists                                  []list
	Modules, MoreModules                   []moduleRow
	Rows                                   []functionRow
	Details                                []functionDetail // in the order of Rows
}

// A note is a section without a table.
type note struct{ Label, Text string }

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

// A grid is a section with a table.
type grid struct {
	note
	Headings   []string
	Rows, More [][]string
}

// gridRows is how many rows of a grid are shown. The others unfold.
const gridRows = 15

// Folded returns the grid of the rows that unfold.
func (g grid) Folded() grid { return grid{Headings: g.Headings, Rows: g.More} }

// addSections adds those that the page has no list for.
func (part *packagePart) addSections(sections []section) {
	for _, s := range sections {
		switch {
		case s.isEmpty() || s.listed:
		case len(s.rows) == 0:
			part.Notes = append(part.Notes, note{sentence(s.label), s.text})
		default:
			g := grid{note: note{sentence(s.label), s.text}}
			g.Headings, _ = s.columns()
			for _, row := range s.rows {
				var texts []string
				for _, cell := range row {
					texts = append(texts, cell.text)
				}
				g.Rows = append(g.Rows, texts)
			}
			g.Rows, g.More = first(g.Rows, gridRows), g.Rows[min(gridRows, len(g.Rows)):]
			part.Grids = append(part.Grids, g)
		}
	}
}

func newPackagePart(r Result) packagePart {
	d := r.document(plainStyle)
	part := packagePart{
		Title: d.title, Headline: sentence(d.headline), Status: d.status(), Next: d.next, Warning: d.warning,
		Figures: r.Hot.Checked() > 0, Changed: r.Changed, Failed: d.failed, Pending: r.Changed && !r.Written,
		Before: r.Before, After: r.After, Optimized: r.Optimized, Lost: r.Lost,
		BeforeBar: []segment{
			{Class: "fits", Share: r.Before},
			{Class: "stale", Start: r.Before, Share: 100 - r.Before, Figure: partsOfWhole(r.Before, 100-r.Before)[1]},
		},
		AfterBar: bar(r.Hot),
	}
	part.addSections(d.sections)

	var modules []moduleRow
	for _, m := range r.Modules {
		modules = append(modules, moduleRow{m, r.share(m.Hot.Checked()), bar(m.Hot)})
	}
	part.Modules = first(modules, overviewModules)
	part.MoreModules = modules[len(part.Modules):]

	functions := newFunctionIndex(r)
	for i := range functions.functions {
		part.Rows = append(part.Rows, functions.row(i))
		part.Details = append(part.Details, functions.detail(i))
	}
	part.Lists = overviewLists(functions)
	return part
}

func bar(w bridge.Weights) (segments []segment) {
	start := 0.0
	for _, s := range byQuality(w) {
		segments = append(segments, segment{Class: s.Quality.String(), Meaning: qualityMeanings[s.Quality], Start: start, Share: s.Share, Figure: s.Figure})
		start += s.Share
	}
	return segments
}
