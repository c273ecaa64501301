package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/verify"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
)

// Rows of the overview's lists. The table of functions has the rest.
const (
	overviewRows    = 6
	overviewModules = 8
	overviewChanges = 15
)

// HTML writes one page that needs no other file and no network. The overview
// is plain HTML. The functions are data, which the page's script shows on demand.
func HTML(w io.Writer, results []Result) error {
	t, err := template.New("page").Funcs(template.FuncMap{"pct": pct, "text": printable}).Parse(pageHTML)
	if err != nil {
		return err
	}
	// A browser drops carriage returns before it checks a hash.
	style, script := strings.ReplaceAll(pageCSS, "\r", ""), strings.ReplaceAll(pageJS, "\r", "")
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
	Stale, Lost           float64
	BeforeBar, AfterBar   []segment
	Notes                 []note
	Lists                 []list
	Modules               []moduleRow
	MoreModules           int
	Rows                  []functionRow
	Details               []functionDetail // in the order of Rows
}

// A segment is a part of a bar. Its class is a quality, "fits" or "stale".
type segment struct {
	Class, Meaning string
	Start, Share   float64
}

type moduleRow struct {
	bridge.Module
	Share float64
	Bar   []segment
}

// A list is one of the overview's short lists.
type list struct {
	Title, Class, None string
	Items              []item
	More               int
}

type item struct {
	Figure, Text, Remark string
	Function             int // the index of the function that it opens, or -1
}

func (l *list) add(limit int, it item) {
	if len(l.Items) < limit {
		l.Items = append(l.Items, it)
	} else {
		l.More++
	}
}

func newSection(r Result) section {
	s := section{
		Title: r.title(), Status: r.status(unquoted), Changed: r.Changed, Failed: r.Check != nil && !r.Check.OK, Pending: r.Changed && !r.Written,
		Before: r.Before, After: r.After, Stale: r.Stale(), Lost: r.Lost(), Notes: r.documentNotes(unquoted),
	}
	if r.empty() {
		s.Empty = sentence(noSamples)
		return s
	}
	if advice := r.advice(); advice != "" {
		s.Advice = sentence(advice)
	}
	if r.Bench != nil {
		s.Notes = append(benchNotes(r.Bench), s.Notes...)
	}
	if r.Check != nil {
		s.Notes = append(s.Notes, r.checkNotes()...)
	}
	s.BeforeBar = []segment{{Class: "fits", Share: r.Before}, {Class: "stale", Start: r.Before, Share: 100 - r.Before}}
	s.AfterBar = bar(r.Hot)
	for _, m := range first(r.Modules, overviewModules) {
		s.Modules = append(s.Modules, moduleRow{m, r.share(m.Hot.Checked()), bar(m.Hot)})
	}
	s.MoreModules = len(r.Modules) - len(s.Modules)

	var total int64
	for _, f := range r.Functions {
		total += f.Weight.Checked()
	}
	for _, f := range r.Functions {
		s.Rows, s.Details = append(s.Rows, newFunctionRow(f)), append(s.Details, newFunctionDetail(f))
	}
	s.Lists = []list{carriedList(r.Functions, total), lostList(r)}
	if v := r.Verify; v != nil {
		s.Lists = append(s.Lists, changeList("Optimizations gained", "adjusted", v.Gained), changeList("Optimizations lost", "unmatched", v.Lost))
		if v.Size != nil && !v.FramesUnread {
			s.Lists = append(s.Lists, frameList(v.Frames))
		}
	}
	return s
}

func bar(w bridge.Weights) (segments []segment) {
	start := 0.0
	for _, s := range byQuality(w) {
		share := percent(s.Weight, w.Checked())
		segments = append(segments, segment{s.Quality.String(), qualityMeanings[s.Quality], start, share})
		start += share
	}
	return segments
}

func carried(f bridge.Function) int64 { return f.Weight.Adjusted + f.Weight.Guessed }

func carriedList(functions []bridge.Function, total int64) list {
	var order []int
	for i, f := range functions {
		if carried(f) > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(carried(functions[b]), carried(functions[a])) })
	l := list{Title: "Recovered: calls followed to their new place", Class: "adjusted", None: "No call has moved."}
	for _, i := range order {
		f := functions[i]
		it := item{Figure: pct(percent(carried(f), total)), Text: short(f.Name), Remark: "its calls moved or were renamed", Function: i}
		if renamed(f) {
			it.Text, it.Remark = shortPair(f.Name, f.Match.Name)
			it.Remark = "is now " + it.Remark
		}
		l.add(overviewRows, it)
	}
	return l
}

func lostList(r Result) list {
	l := list{Title: "Lost: calls with no place in today's code", Class: "unmatched", None: "No hot call is lost."}
	for _, x := range first(r.losses(), overviewRows) {
		caller := linkname.Key(x.Caller)
		l.add(overviewRows, item{
			Figure: pct(r.share(x.Weight)), Text: short(x.Caller), Remark: fmt.Sprintf("called %s (%s)", short(x.Callee), causeWords(x.Cause)),
			Function: slices.IndexFunc(r.Functions, func(f bridge.Function) bool { return f.Name == caller || f.Match != nil && f.Match.Name == caller }),
		})
	}
	l.More = len(r.Losses) - len(l.Items)
	return l
}

func frameList(frames []verify.Frame) list {
	l := list{Title: framesTitle, Class: "guessed", None: "None."}
	for _, f := range frames {
		remark := fmt.Sprintf("from %d to %d bytes", f.Before, f.After)
		l.add(overviewRows, item{Figure: fmt.Sprintf("%+d", f.Growth()), Text: short(f.Function), Remark: remark, Function: -1})
	}
	return l
}

func changeList(title, class string, changes []verify.Change) list {
	l := list{Title: title, Class: class, None: "None."}
	for _, x := range changes {
		l.add(overviewChanges, item{Figure: fmt.Sprint(x.Weight), Text: changeWords(x, short), Remark: x.Kind + " at " + place(x.File, x.Line), Function: -1})
	}
	return l
}
