package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry/oldside"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording/snapshot"
)

// Refresh returns p as it applies to today's code. If nothing needs to change,
// it returns p itself, and Report.Changed is false. A profile without samples
// needs no change.
//
// The result holds the recording, so refreshing it again starts from the
// samples as they were taken, and mistakes do not add up.
func Refresh(ctx context.Context, p *profile.Profile, opts Options) (*profile.Profile, *Report, error) {
	return Merge(ctx, []Input{{Profile: p}}, opts)
}

// An Input is a profile with the file that it came from.
type Input struct {
	Profile *profile.Profile

	// File guides the search of git history. If it is empty, the main package's
	// default.pgo does.
	File string
}

// Merge refreshes each input from its own old code, and returns their sum.
// The settings that the first refreshed input remembers apply to all.
func Merge(ctx context.Context, inputs []Input, opts Options) (*profile.Profile, *Report, error) {
	if len(inputs) == 0 || slices.ContainsFunc(inputs, func(in Input) bool { return in.Profile == nil }) {
		return nil, nil, errors.New("no profile was given")
	}
	r := &refresh{ctx: ctx, opts: &opts, report: &Report{Version: ReportVersion, Before: 100, After: 100}}
	for _, in := range inputs {
		if len(in.Profile.Sample) > 0 {
			r.inputs = append(r.inputs, input{Input: in})
		}
	}
	if r.inputs == nil {
		r.report.Package = opts.Package
		return inputs[0].Profile, r.report, nil
	}
	defer r.closeParts()
	out, err := r.run()
	if err != nil {
		return nil, nil, err
	}
	r.report.Changed = out != inputs[0].Profile
	return out, r.report, nil
}

// A refresh is one call of Merge.
type refresh struct {
	ctx    context.Context
	opts   *Options
	inputs []input
	report *Report

	state    *recording.State // the first that an input has
	settings recording.Settings
	today    *today.Code
	parts    []*part
	search   bool // for source, even where the snapshot has an excerpt
}

type input struct {
	Input
	state *recording.State
}

// revision changes whenever a release would match differently, so that files
// which an earlier one wrote are looked at again.
const revision = 1

func (r *refresh) run() (*profile.Profile, error) {
	if err := r.prepare(); err != nil {
		return nil, err
	}
	given, digest := r.inputs[0].Profile, r.digest()
	current := len(r.inputs) == 1 && r.state != nil && r.state.Code == digest
	told := r.opts.OldBinary != "" || r.opts.Old != "" && r.opts.Old != oldside.None
	routine := current && !told && !r.opts.Detail
	if routine && !r.worthSearching() {
		r.reportKept(given, current)
		return given, nil
	}
	earlier := r.report.Warnings
	out, totals, err := r.carry()
	if err != nil {
		return nil, err
	}
	// The snapshot is thinner than source. Before settling for less, look for that.
	if r.opts.Old == "" && r.state != nil && !routine && r.report.After < r.report.Before-noise {
		r.closeParts()
		r.search, r.report.Modules, r.report.Sources, r.report.Renames = true, nil, nil, nil
		warnings := r.report.Warnings
		if out, totals, err = r.carry(); err != nil {
			return nil, err
		}
		r.report.Warnings = warnings // that source is missing is no news
	}
	r.infer(out, &totals)
	if r.opts.Detail {
		r.describeFunctions()
	}
	r.warn(loadWarnings(r.today)...)
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}

	switch keep, err := r.keeps(out, current, routine); {
	case err != nil:
		return nil, err
	case keep:
		if routine { // the run that wrote the file has said the rest
			r.report.Warnings = earlier
		}
		r.reportKept(given, current)
		return given, nil
	}
	var snapshots [][]byte
	for _, part := range r.parts {
		snapshots = append(snapshots, part.snapshot())
	}
	state := recording.State{
		Code: digest, Calls: callsDigest(r.today, edges.Of(out.Profile)),
		Refreshes: r.report.Refreshes + 1, Settings: r.settings, Totals: totals,
	}
	return out.Profile, recording.Annotate(out.Profile, state, r.report.comment(), snapshots)
}

// worthSearching reports whether old code that the last refresh had to do
// without may be at hand now.
func (r *refresh) worthSearching() bool {
	for _, data := range recording.Snapshots(r.inputs[0].Profile, r.state) {
		if stored, err := snapshot.Decode(data); err == nil && stored.Incomplete {
			return r.opts.Old == ""
		}
	}
	return false
}

// carry matches the inputs with today's code and writes them for it.
func (r *refresh) carry() (*recording.Output, recording.Totals, error) {
	if err := r.matchParts(); err != nil {
		return nil, recording.Totals{}, err
	}
	r.opts.progress("writing")
	var outputs []*recording.Output
	for _, part := range r.parts {
		outputs = append(outputs, part.write(r))
	}
	out := recording.Join(outputs)
	return out, r.summarize(out), nil
}

func (r *refresh) closeParts() {
	for _, part := range r.parts {
		part.side.Close()
	}
	r.parts = nil
}

// prepare checks the inputs and finds today's code.
func (r *refresh) prepare() (err error) {
	for i := range r.inputs {
		in := &r.inputs[i]
		if err := pgofile.Check(in.Profile); err != nil {
			return err
		}
		if in.state = recording.ReadState(in.Profile); in.state != nil {
			if r.state == nil {
				r.state = in.state
			}
			r.report.Refreshes = max(r.report.Refreshes, in.state.Refreshes)
			if in.state.Version > recording.FormatVersion {
				r.warn("the profile was written by a newer pgorefresh; what this one cannot read is ignored, so upgrade to keep it")
			}
		}
		r.report.noteRecorded(in.Profile.TimeNanos)
	}
	if r.settings, err = r.opts.settings(r.state); err != nil {
		return err
	}
	r.opts.progress("loading today's code")
	var warnings []string
	if r.today, warnings, err = loadToday(r.ctx, r.opts, &r.settings); err != nil {
		return err
	}
	r.warn(warnings...)
	if r.today.Tree == nil {
		r.report.Package = r.today.Binary.Info.Path
		return nil
	}
	r.report.Package = r.today.Tree.Main.Path
	for i := range r.inputs {
		if in := &r.inputs[i]; in.File == "" {
			in.File = filepath.Join(r.today.Tree.Main.Dir, "default.pgo")
		} else {
			in.File = r.opts.path(in.File)
		}
	}
	return nil
}

func (r *refresh) warn(warnings ...string) {
	for _, w := range warnings {
		if !slices.Contains(r.report.Warnings, w) {
			r.report.Warnings = append(r.report.Warnings, w)
		}
	}
}

// digest identifies all that the result depends on besides the recording and its old code.
func (r *refresh) digest() string {
	h := fnv.New64a()
	fmt.Fprintln(h, revision, r.today.Sum(), settingsText(r.settings))
	return fmt.Sprintf("%016x", h.Sum64())
}

func settingsText(s recording.Settings) string {
	text, _ := json.Marshal(s) // it holds only strings, numbers and booleans
	return string(text)
}
