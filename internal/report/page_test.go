//go:build unix

package report

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/check"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
	"github.com/pgorefresh/pgorefresh/internal/store"
	"github.com/pgorefresh/pgorefresh/match"
)

// Parts of the page, as expressions of JavaScript.
const (
	tableBox = `document.querySelector(".functions")`
	rowsOf   = tableBox + `.querySelector("tbody").rows`
	countOf  = tableBox + `.querySelector(".count").textContent`
	filterOf = tableBox + `.querySelector("input")`
	opened   = `document.querySelector("dialog")`
)

// texts returns an expression for the texts of the elements that fit a selector.
func texts(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent.trim()).join("|")`, selector)
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`document.querySelector(%q).click()`, selector))
}

func (b *browser) choose(menu, value string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`Object.assign(document.querySelector("select[name=%s]"), {value: %q}).dispatchEvent(new Event("input"))`, menu, value))
}

func (b *browser) typeFilter(text string) { b.press(strings.Split("/"+text, "")...) }

// crowded returns a result with more functions than the table shows at first.
func crowded() Result {
	r := sample(unquoted)
	for i := range 250 {
		r.Functions = append(r.Functions, bridge.Function{Name: fmt.Sprint("main.filler", i), Quality: match.Precise})
	}
	return r
}

func TestPage(t *testing.T) {
	b := newBrowser(t)
	b.run("keyboard", testKeyboard)
	b.run("address", testAddress)
	b.run("filters", testFilters)
	b.run("losses", testLosses)
	b.run("narrow window", testNarrowWindow)
	b.run("large graph", testLargeGraph)
	b.run("scrolling and selecting", testScrollingAndSelecting)
	b.run("headline", testHeadline)
	b.run("planned calls, recordings and bench", testPlanned)
	b.run("moved bodies", testMovedBodies)
	b.run("losses of the toolchain", testToolchainLosses)
	b.run("link to a filtered table", testLinkToTable)
	b.run("several packages", testSeveralPackages)
	b.run("check and verify", testCheckAndVerify)
	b.run("disassembly", testDisassembly)
	b.run("themes", testThemes)
	b.run("hostile names", testHostileNames)
}

func testKeyboard(t *testing.T, b *browser) {
	b.open(crowded())
	b.want(rowsOf+".length", "100")
	b.click(".more")
	b.want(rowsOf+".length", "200")
	b.eval(tableBox + `.querySelector("[data-key=samples] button").focus()`)
	b.press("Enter")
	b.want(rowsOf+"[0].cells[0].textContent", "main.gone")
	b.want(opened+`.querySelectorAll("svg").length`, "0")

	b.typeFilter("parseall") // That is today's name.
	b.want(countOf, "1 of 252")
	for range 10 { // two menus, seven headings, the first row
		b.press("Tab")
	}
	b.press("Enter")
	b.want(opened+".open", "true")
	contains(t, b.eval(opened+".innerText"), "lib.parse_all → lib.(*Parser).ParseAll", "edit-distance", "+3 main.Next", "next()")
	b.eval(opened + `.querySelector("g[data-block=b0]").focus()`)
	b.press("Tab")
	b.want(`[...document.querySelectorAll(".linked")].map(e => e.tagName + " " + e.dataset.block)`, "TR b1,TR b2,g b1,g b2")
	b.press("Escape")
	b.want(opened+".open", "false")
	b.want("document.activeElement.textContent", "lib.parse_all")
}

func testAddress(_ *testing.T, b *browser) {
	b.open(crowded())
	b.typeFilter("gone")
	b.click("[data-key=lost]")
	b.click(".functions [data-open]")
	b.want("location.hash", "#filter=gone&sort=-lost&open=main.gone")

	// shown is whether a function is open, the filter, the rows that pass it, and the sorted column.
	const shown = `[` + opened + `.open, ` + filterOf + `.value, ` + countOf + `, document.querySelector("[aria-sort]").dataset.key]`
	steps := []string{"false,,252 of 252,weight", "false,gone,1 of 252,weight", "false,gone,1 of 252,lost", "true,gone,1 of 252,lost"}
	b.load("Page.reload", `{}`) // That is what a shared link gives.
	b.want(shown, steps[3])
	for _, want := range slices.Backward(steps[:3]) {
		b.travel(-1)
		b.want(shown, want)
	}
	for _, want := range steps[1:] {
		b.travel(1)
		b.want(shown, want)
	}

	// Back from another page finds this one as it was left.
	b.load("Page.navigate", `{"url": "about:blank"}`)
	b.load("Runtime.evaluate", `{"expression": "void setTimeout(() => history.back(), 50)"}`)
	b.want(shown, steps[3])

	b.await(`new Promise(done => { addEventListener("popstate", done); location.hash = "sort=x&show=y&quality=z&open=none&loss=9"; })`)
	b.want(shown, steps[0])
}

func testFilters(_ *testing.T, b *browser) {
	r := crowded()
	r.Functions[5].Name = "gopkg.in/yaml%2ev3.resolve"
	b.open(r)
	for quality, want := range map[string]string{"precise": "250 of 252", "adjusted": "1 of 252", "guessed": "0 of 252"} {
		b.choose("quality", quality)
		b.want(countOf, want)
	}
	b.choose("quality", "")
	b.choose("show", "lost")
	b.want(texts(".functions tbody button"), "main.gone")
	b.choose("show", "")
	b.typeFilter("yaml.v3")
	b.want(texts(".functions tbody button"), "yaml.resolve")
}

// mergedPrograms returns a program whose functions first and second each lose some calls, and
// then the program in which they have become one function.
func mergedPrograms(t *testing.T) (old, now string) {
	const head = "-- go.mod --\nmodule example.com/app\ngo 1.26\n-- main.go --\npackage main\n\nvar sink *string\n"
	const leaf = "\n//go:noinline\nfunc %s() { sink = new(string) }\n"
	before := head + fmt.Sprintf(leaf, "stays")
	for _, caller := range []string{"first", "second"} {
		calls := "\tstays()\n"
		for i := range 5 {
			before += fmt.Sprintf(leaf, fmt.Sprint(caller, "Calls", i))
			calls += fmt.Sprintf("\t%sCalls%d()\n", caller, i)
		}
		before += fmt.Sprintf("\n//go:noinline\nfunc %s() {\n%s}\n", caller, calls)
	}
	before += "\nfunc main() {\n\tfirst()\n\tfirst()\n\tsecond()\n}\n"
	after := head + fmt.Sprintf(leaf, "stays") + "\nfunc both() {\n\tstays()\n}\n\nfunc main() {\n\tboth()\n\tboth()\n\tboth()\n}\n"
	return scenario.Extract(t, before), scenario.Extract(t, after)
}

func refreshed(t *testing.T, p *profile.Profile, opts bridge.Options) Result {
	opts.Detail = true
	_, r, err := bridge.Refresh(t.Context(), p, opts)
	scenario.Must(t, err)
	return Result{Result: store.Result{Report: r, Inputs: []string{"default.pgo"}}}
}

func testLosses(t *testing.T, b *browser) {
	old, now := mergedPrograms(t)
	p, err := scenario.Record(old, nil)
	scenario.Must(t, err)
	merged := refreshed(t, p, bridge.Options{Dir: now, Old: old, Renames: map[string]string{"main.first": "main.both", "main.second": "main.both"}})
	example := refreshed(t, scenario.Example.Profile(t, "old"), bridge.Options{Dir: scenario.Example.Path("new"), Old: scenario.Example.Path("old")})
	if len(merged.Losses) <= overviewRows || len(example.Losses) == 0 {
		t.Fatalf("there are %d and %d losses, want some that fold away and at least one", len(merged.Losses), len(example.Losses))
	}
	for _, r := range []Result{merged, example} {
		b.open(r)
		b.want(`document.querySelectorAll("[data-loss]").length`, fmt.Sprint(len(r.Losses)))
		for i, loss := range r.losses() {
			b.click(fmt.Sprintf(`[data-loss="%d"]`, i+1))
			contains(t, b.eval(texts("dialog h2")), short(loss.Caller))
			contains(t, b.eval(texts("dialog .advice")), short(loss.Callee), causeMeanings[loss.Cause].full)
			contains(t, b.eval(texts("dialog .marked .name")), short(loss.Callee), "parked")
			contains(t, b.eval(texts("[data-side=old] .marked")), strings.TrimPrefix(loss.Callee, "main.")+"(")
			b.press("Escape")
		}
	}

	b.open(merged)
	lastShows := fmt.Sprintf(`document.querySelector('[data-loss="%d"]').checkVisibility()`, len(merged.Losses))
	b.want(lastShows, "false")
	b.click("details:has([data-loss]) summary")
	b.want(lastShows, "true")
}

func testNarrowWindow(_ *testing.T, b *browser) {
	b.resize(390, 800)
	b.open(verified(unquoted))
	const leastNameWidth = `Math.min(...[...document.querySelectorAll("td.name, .functions td:first-child")].filter(e => e.offsetParent).map(e => e.offsetWidth)) >= 150`
	b.want("document.documentElement.scrollWidth <= innerWidth", "true")
	b.want(leastNameWidth, "true")
	b.click(".functions [data-open]")
	b.want(leastNameWidth, "true")
	b.want(`(pane => pane.scrollWidth <= pane.clientWidth && pane.querySelector("small").offsetHeight > 0)(document.querySelector(".pane"))`, "true")
	// From the top down, each pane follows its own heading.
	b.want(`[...document.querySelectorAll("dialog h4, [data-side]")]
		.sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
		.map(e => e.dataset.side ?? e.firstChild.textContent.trim()).slice(0, 4)`, "As profiled,old,Today,new")

	// The reason for a planned call is in view, and so is whatever gets the focus.
	b.resize(390, 400)
	b.open(withPlan())
	b.click(`[data-call="1"]`)
	b.want(`(pane => pane.scrollWidth <= pane.clientWidth && pane.innerText.includes("stack frame"))(document.querySelector("dialog .pane"))`, "true")
	const belowHeader = `[...document.querySelectorAll("dialog .pane")].reverse().every(pane => {
		const header = document.querySelector("dialog header").getBoundingClientRect();
		` + opened + `.scrollTop += pane.getBoundingClientRect().bottom - header.bottom + 2;
		pane.focus();
		return pane.getBoundingClientRect().top >= header.bottom;
	})`
	b.want(belowHeader, "true")
}

func testLargeGraph(t *testing.T, b *browser) {
	r := sample(unquoted)
	f := &r.Functions[0]
	f.Old, f.New = withChain(*f, 500).Old, withChain(*f, 500).Old
	f.Old.Blocks[499].Match = "c250"
	b.open(r)
	b.click(".functions [data-open]")
	b.want(texts("[data-side=old] .rest text"), "496 more")
	// Only the entry is in the first layer.
	b.want(`[...document.querySelectorAll("[data-side=old] g")].filter(g => g.getAttribute("transform").endsWith(",12)")).map(g => g.dataset.block)`, "c0")
	b.eval(`document.querySelector("[data-side=old] g[data-block=c499]").focus()`)
	contains(t, b.eval("document.activeElement.textContent"), "matches c250, which is left out")
	b.want(texts("[data-side=new] .linked text"), "496 more")
}

func testScrollingAndSelecting(_ *testing.T, b *browser) {
	inside, outside := image.Pt(600, 150), image.Pt(4, 150)
	b.resize(1200, 400)
	b.open(crowded())
	b.scroll(inside, 100)
	b.want("scrollY", "100")
	b.click(".functions [data-open]")
	b.scroll(inside, 3000)
	b.scroll(inside, 3000)
	b.scroll(outside, 500)
	b.want("[scrollY, "+opened+".scrollTop > 0]", "100,true")

	b.drag(inside, outside)
	b.want(opened+".open", "true")
	b.drag(outside, outside)
	b.want(opened+".open", "false")
}

// The figures at the top are counts, so none can be taken for a share in the legend below them.
func testHeadline(t *testing.T, b *browser) {
	b.open(sample(unquoted))
	b.want(texts(".figures b"), "9|5|4|10.0%")
	b.want(`new Set([".fits", ".legend .precise"].map(s => getComputedStyle(document.querySelector(s)).color)).size`, "2")
	contains(t, b.eval(texts(".headline")), "will now inline or devirtualize 9 hot calls", "commit it")
}

// withPlan returns a result with a withheld call, a nested one, and one in a function that has no samples.
func withPlan() Result {
	r := sample(unquoted)
	caller := r.Functions[0].Match.Name
	r.Plan = []bridge.PlannedCall{
		{Chain: []bridge.Step{step(caller, 1, "main.huge")}, Decision: bridge.Left, Reason: bridge.LeftReason(bridge.WithheldFrame), Withheld: true, Benefit: 0.9},
		{Chain: []bridge.Step{step(caller, 2, "main.middle"), step("main.middle", 30, "main.inner")}, Decision: bridge.Inlined, Inferred: true, Benefit: 0.25},
		{Chain: []bridge.Step{step("main.unsampled", 4, "main.likely")}, Decision: bridge.Inlined, Inferred: true, Benefit: 0.1},
	}
	return r
}

func testMovedBodies(t *testing.T, b *browser) {
	r := sample(unquoted)
	kept, gone := &r.Functions[0], &r.Functions[1]
	gone.MovedInto, gone.New = "main.host", kept.New
	gone.Calls = []bridge.Call{{Offset: 1, Callee: "main.next", Weight: 9, Lost: bridge.Site{Caller: gone.Name, Callee: "main.next"}}}
	kept.Calls[0].Lost = bridge.Site{Caller: kept.Name, Callee: kept.Match.Name}
	r.Losses = []bridge.Loss{{Caller: gone.Name, Callee: "main.next", Cause: bridge.CallGone, Weight: 9}, {Caller: kept.Name, Callee: kept.Match.Name, Cause: bridge.CallGone, Weight: 1}}
	b.open(r)
	contains(t, b.eval(texts(`li:has([data-loss="2"])`)), "its body is now lib.(*Parser).ParseAll")
	b.click(`[data-loss="1"]`)
	text := b.eval(opened + ".innerText")
	contains(t, text, "The body of main.gone is now part of main.host")
	contains(t, b.eval(texts("[data-side=new]")), "next()")
	if strings.Contains(text, "both functions exist") || strings.Contains(text, "none of today's functions") {
		t.Errorf("the dialog contradicts itself:\n%s", text)
	}
}

func testToolchainLosses(t *testing.T, b *browser) {
	r := sample(unquoted)
	r.Losses = append([]bridge.Loss{{Caller: "fmt.Sprint", Callee: "runtime.convT", Cause: bridge.CallGone, Weight: 20, Toolchain: true}}, r.Losses...)
	b.open(r)
	b.want(`[...document.querySelectorAll(".list")].filter(l => l.innerText.startsWith("Lost")).map(l => l.querySelector(".name").textContent)`, "main.gone,fmt.Sprint")
	contains(t, b.eval(texts(".list h2")), "Lost in the toolchain")
}

func testLinkToTable(_ *testing.T, b *browser) {
	b.resize(1200, 400)
	address := b.open(crowded())
	b.load("Page.navigate", `{"url": "about:blank"}`)
	b.load("Page.navigate", `{"url": %q}`, address+"#filter=filler")
	b.want("Math.abs("+tableBox+".getBoundingClientRect().top) < 2", "true")
}

func testPlanned(t *testing.T, b *browser) {
	r := withPlan()
	r.Recordings = []bridge.Recording{{ID: "0123456789", Time: r.Recorded, Samples: 900, Share: 100}}
	r.Bench = &timing.Comparison{
		Builds:    []timing.BuildResult{{Name: timing.Off, Size: 1000}, {Name: timing.Refreshed, Saving: timing.Saving{Percent: 7, Margin: 1}, Size: 990}},
		Workloads: []timing.Workload{{Package: "main"}},
	}
	b.open(r)
	contains(t, b.eval("document.body.innerText"), "~0.25%", "calls main.middle at parse.go:12, and in that main.inner at parse.go:40 (inlined into the copy",
		"calls main.huge at parse.go:11 (not inlined: the stack frame", "0123456789", "900", "7.0% ±1.0")
	for kind, want := range map[string]string{"inferred": "lib.parse_all|main.unsampled", "withheld": "lib.parse_all"} {
		b.choose("show", kind)
		b.want(texts(".functions tbody button"), want)
	}
	for number, callee := range []string{"main.huge", "main.inner", "main.likely"} {
		b.click(fmt.Sprintf(`[data-call="%d"]`, number+1))
		b.want(`document.querySelectorAll("dialog .marked .name").length`, "1")
		contains(t, b.eval(texts("dialog .marked .name")), callee)
		b.press("Escape")
	}
	b.click(`[data-call="1"]`)
	contains(t, b.eval(texts("[data-side=new] .marked")), "next()")
}

func testSeveralPackages(t *testing.T, b *browser) {
	second := sample(func(s string) string { return strings.NewReplacer("app", "tool", "main.gone", "main.left").Replace(s) })
	b.open(crowded(), second)
	b.want(texts("nav a"), "x.org/app|x.org/tool")
	b.typeFilter("gone")
	b.click("nav a:last-of-type")
	b.want(`[location.hash, scrollY > 0]`, "#filter=gone,true")
	b.want(texts(".count"), "1 of 252|2 of 2")
	b.click(`#package-1 [data-open="main.left"]`)
	b.load("Page.reload", `{}`)
	b.want("location.hash", "#filter=gone&open2=main.left")
	contains(t, b.eval(texts("dialog[open] h2")), "main.left")
}

func testCheckAndVerify(t *testing.T, b *browser) {
	r := sample(unquoted)
	r.Written = false
	r.Check = check.Judge(r.Report, nil, check.DefaultLimits, r.Recorded.Add(48*time.Hour))
	r.Check.Against = &check.Drift{Samples: 100, Calls: []check.MissingCall{{Site: bridge.Site{Caller: "main.f", Offset: 2, Callee: "main.feature"}, Samples: 12}}}
	b.open(r)
	contains(t, b.eval(texts("header .unmatched")), "too stale")
	contains(t, b.eval("document.body.innerText"), "optimized after a refresh", "stale\t50.0%\t-max-stale 5%\tover", "2 days ago", "main.f +2 -> main.feature")

	b.open(verified(unquoted))
	contains(t, b.eval("document.body.innerText"), "Gains", "inline\tmain.go:7\tmain.f -> main.g", "+112\t24\t136")
}

func testDisassembly(t *testing.T, b *browser) {
	r := sample(unquoted)
	r.Functions[0].New.Machine = nil
	b.open(r)
	b.click(".functions [data-open]")
	contains(t, b.eval(texts("dialog h3:last-of-type")), "Sampled machine code")
	contains(t, b.eval(texts("dialog .columns:last-child [data-side=old] td")), "+1|40|40  CALL x.org/lib.next(SB)")
	b.want(texts("dialog .columns:last-child [data-side=new]"), "None.")
}

func testThemes(t *testing.T, b *browser) {
	b.open(sample(unquoted))
	background := func(scheme string) string {
		b.call("Emulation.setEmulatedMedia", `{"features": [{"name": "prefers-color-scheme", "value": %q}]}`, scheme)
		return b.eval("getComputedStyle(document.body).backgroundColor")
	}
	if light := background("light"); light == background("dark") {
		t.Errorf("both themes have the background %s", light)
	}
}

func testHostileNames(t *testing.T, b *browser) {
	address := b.open(verified(attack))
	for i := range 2 {
		b.eval(fmt.Sprintf(`document.querySelectorAll(".functions tbody button")[%d].click()`, i))
		contains(t, b.eval(opened+".innerText"), printable(hostile))
		b.want(opened+`.querySelectorAll("script").length`, "0")
		b.press("Escape")
	}
	if !slices.Equal(b.requests, []string{address}) || b.problems != nil {
		t.Errorf("requests: %q, want only the page\nconsole: %s", b.requests, b.problems)
	}

	// The policy stops a script that did get in, and the console shows it.
	b.eval(`document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"}))`)
	b.want("window.ran", "undefined")
	for b.problems == nil {
		b.receive()
	}
	b.problems = nil
}
