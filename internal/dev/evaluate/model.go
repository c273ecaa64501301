package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/decisions"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file compares the model of the inliner with the compiler.

const modelFormat = "| %-10s | %9s | %9s | %16s | %9s | %6s | %16s | %16s |\n"

// An accuracy compares predictions for the hot functions with what the compiler did.
type accuracy struct {
	functions, sameClass      int       // by whether they can be inlined anywhere, at hot calls, or never
	predicted, actual, agreed int       // the pairs of a host and a callee that the profile inlines into it
	costs, codeSizes, frames  []float64 // the ratios of the estimates to the true figures
}

func (a *accuracy) add(other accuracy) {
	a.functions += other.functions
	a.sameClass += other.sameClass
	a.predicted += other.predicted
	a.actual += other.actual
	a.agreed += other.agreed
	a.costs = append(a.costs, other.costs...)
	a.codeSizes = append(a.codeSizes, other.codeSizes...)
	a.frames = append(a.frames, other.frames...)
}

func (a accuracy) print(w io.Writer, name string) {
	percent := func(part, whole int) string { return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(max(1, whole))) }
	fmt.Fprintf(w, modelFormat, name, strconv.Itoa(a.functions), percent(a.sameClass, a.functions), spread(a.costs),
		percent(a.agreed, a.predicted), percent(a.agreed, a.actual), spread(a.codeSizes), spread(a.frames))
}

// spread shows the median of some ratios, and the range that holds four in five.
func spread(ratios []float64) string {
	if len(ratios) == 0 {
		return "-"
	}
	slices.Sort(ratios)
	at := func(share float64) float64 { return ratios[int(math.Round(share*float64(len(ratios)-1)))] }
	return fmt.Sprintf("%.2f (%.2f-%.2f)", at(0.5), at(0.1), at(0.9))
}

func (e *evaluation) compareModel(ctx context.Context, pairs []pair, w io.Writer) error {
	printHeader(w, modelFormat, "Pair", "Functions", "Inlinable", "Cost", "Precision", "Recall", "Code", "Frame")
	var all accuracy
	for _, p := range pairs {
		a, err := e.measureModel(ctx, p)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		a.print(w, p.name)
		all.add(a)
	}
	all.print(w, "All")
	return nil
}

func (e *evaluation) measureModel(ctx context.Context, p pair) (accuracy, error) {
	file, _, err := e.refresh(ctx, p)
	if err != nil {
		return accuracy{}, err
	}
	refreshed, err := pgofile.Read(file)
	if err != nil {
		return accuracy{}, err
	}
	cmd := gotool.Command{Dir: p.file("new")}
	truth, err := compile(ctx, cmd, file, filepath.Join(e.keep, p.name+"-pgo"))
	if err != nil {
		return accuracy{}, err
	}
	code, err := today.Load(ctx, new(today.Workspace), today.Request{Command: cmd})
	if err != nil {
		return accuracy{}, err
	}
	return truth.judge(ctx, code, edges.Of(refreshed)), ctx.Err()
}

// A compilation is what the compiler did with a profile.
type compilation struct {
	verdicts   map[declaration]verdict
	inlined    map[string]map[string]bool // the callees that the profile inlines into each host
	footprints map[string]machine.Footprint
}

// A declaration is the base name of a file, a line in it, and a function's bare name.
type declaration struct {
	file string
	line int
	name string
}

// A verdict is what the compiler says of a function.
type verdict struct {
	inlinable bool
	cost      int // 0 if something else rules inlining out
}

var verdictLine = regexp.MustCompile(`^(\S+):(\d+):\d+: (can|cannot) inline ([^\s:\[]+)(?: with cost (\d+)|: function too complex: cost (\d+)|:)`)

// compile builds the main package with a profile, and reads the compiler's messages and the executable.
func compile(ctx context.Context, cmd gotool.Command, profile, executable string) (compilation, error) {
	c := compilation{verdicts: map[declaration]verdict{}, inlined: map[string]map[string]bool{}}
	// The messages run to hundreds of megabytes, so they go through a file.
	messages, err := os.Create(executable + ".txt")
	if err != nil {
		return c, err
	}
	defer messages.Close() //nolint:errcheck // it has been read by then
	if err := gocmd.Command(cmd).Build(ctx, executable, ".", profile, decisions.Flags+" -m=2", messages); err != nil {
		return c, err
	}
	lines := bufio.NewScanner(io.NewSectionReader(messages, 0, math.MaxInt64))
	lines.Buffer(nil, math.MaxInt32)
	for lines.Scan() {
		if strings.Contains(lines.Text(), " inline ") {
			c.readVerdict(lines.Text())
		}
	}
	found, err := decisions.Parse(io.NewSectionReader(messages, 0, math.MaxInt64))
	if err != nil {
		return c, err
	}
	for _, d := range found {
		if d.Kind != decisions.Inline {
			continue
		}
		if c.inlined[d.Caller] == nil {
			c.inlined[d.Caller] = map[string]bool{}
		}
		c.inlined[d.Caller][d.Callee] = true
	}
	b, err := machine.Open(executable)
	if err != nil {
		return c, err
	}
	c.footprints = b.Footprints()
	return c, lines.Err()
}

func (c compilation) readVerdict(line string) {
	m := verdictLine.FindStringSubmatch(line)
	if m == nil {
		return
	}
	// The pattern admits only digits, and a missing cost counts as 0.
	start, _ := strconv.Atoi(m[2])
	cost, _ := strconv.Atoi(m[5] + m[6])
	c.verdicts[declaration{filepath.Base(m[1]), start, linkname.Bare(m[4])}] = verdict{m[3] == "can", cost}
}

// judge compares the model's predictions for the declared functions in the hot
// edges, apart from generic ones, whose instances the compiler's messages do not tell apart.
func (c compilation) judge(ctx context.Context, code *today.Code, profile edges.Weights) accuracy {
	var funcs []*ssacfg.Func
	for e := range profile.Hot() {
		for _, name := range [...]string{e.Caller, e.Callee} {
			if f := code.Program().Func(linkname.Key(name)); f != nil && !f.External && !slices.Contains(funcs, f) {
				funcs = append(funcs, f)
			}
		}
	}
	code.ForInliner(ctx, funcs)
	model := inliner.New(code, profile)

	var a accuracy
	for _, f := range funcs {
		want, known := c.verdicts[declaration{filepath.Base(f.File), f.Start, linkname.Bare(f.Name)}]
		host := inliner.Instance{Name: f.Name, Func: f}
		tree := model.Compile(host)
		if !known || f.Generic || tree == nil {
			continue
		}
		a.functions++
		cost, inlinable := model.Cost(host)
		if inlinable == want.inlinable && (!inlinable || (cost <= inliner.Budget) == (want.cost <= inliner.Budget)) {
			a.sameClass++
		}
		if want.cost > 0 && tree.Body.Obstacle == "" {
			a.costs = append(a.costs, float64(cost)/float64(want.cost))
		}
		a.addInlinings(tree, c.inlined[f.Name])
		if footprint := c.footprints[f.Name]; footprint.Frame > 0 {
			a.codeSizes = append(a.codeSizes, float64(tree.Size.Code())/float64(footprint.Code))
			a.frames = append(a.frames, float64(tree.Size.Frame())/float64(footprint.Frame))
		}
	}
	return a
}

// addInlinings compares the callees that the profile is predicted to inline into a host with the actual ones.
func (a *accuracy) addInlinings(host *inliner.Node, actual map[string]bool) {
	predicted := map[string]bool{}
	for n := range host.All() {
		if n.NeedsHeat {
			predicted[n.Name] = true
		}
	}
	a.predicted += len(predicted)
	a.actual += len(actual)
	for name := range predicted {
		if actual[name] {
			a.agreed++
		}
	}
}
