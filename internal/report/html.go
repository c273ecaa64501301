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
	funcs := template.FuncMap{"pct": pct, "text": printable, "sentence": sentence, "cell": func(s span) string { return printable(s.text) }}
	t := template.Must(template.New("page").Funcs(funcs).Parse(pageHTML))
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
	Result
	Title, Headline, Status, Next, Warning string
	Failed                                 bool
	BeforeBar, AfterBar                    []segment
	Notes, Grids                           []grid // the sections without a table, and those with one
	Lists                                  []list
	Modules, MoreModules                   []moduleRow
	Rows                                   []functionRow
	Details                                []functionDetail // in the order of Rows
}

type moduleRow struct {
	bridge.Module
	Share float64
	Bar   []segment
}

// A grid is a section as the page's template takes it.
type grid struct {
	Label, Text string
	Headings    []string
	Rows, More  [][]span
}

// gridRows is how many rows of a grid are shown. The others unfold.
const gridRows = 15

// Folded returns the grid of the rows that unfold.
func (g grid) Folded() grid { return grid{Headings: g.Headings, Rows: g.More} }

func newPackagePart(r Result) packagePart {
	d := r.document(plainStyle)
	part := packagePart{
		Result: r, Title: d.title, Headline: sentence(d.headline), Status: d.status(), Next: d.next, Warning: d.warning, Failed: d.failed,
		BeforeBar: []segment{
			{Class: "fits", Share: r.Before},
			{Class: "stale", Start: r.Before, Share: 100 - r.Before, Figure: partsOfWhole(r.Before, 100-r.Before)[1]},
		},
		AfterBar: byQuality(r.Hot),
	}
	for _, s := range d.sections {
		g := grid{Label: sentence(s.label), Text: s.text}
		g.Headings, _ = s.columns()
		g.Rows, g.More = fold(s.rows, gridRows)
		switch {
		case s.listed:
		case s.rows != nil:
			part.Grids = append(part.Grids, g)
		case s.text != "":
			part.Notes = append(part.Notes, g)
		}
	}

	var modules []moduleRow
	for _, m := range r.Modules {
		modules = append(modules, moduleRow{m, r.share(m.Hot.Checked()), byQuality(m.Hot)})
	}
	part.Modules, part.MoreModules = fold(modules, overviewModules)

	functions := newFunctionIndex(r)
	for i := range functions.functions {
		part.Rows = append(part.Rows, functions.row(i))
		part.Details = append(part.Details, functions.detail(i))
	}
	part.Lists = overviewLists(functions)
	return part
}

// fold cuts a list into the n elements that are shown and those that unfold.
func fold[T any](list []T, n int) (shown, more []T) { return first(list, n), list[min(n, len(list)):] }
