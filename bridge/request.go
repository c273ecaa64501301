package bridge

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
	"github.com/pgorefresh/pgorefresh/internal/oldcode"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/decide"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
)

// A request is one call of [Merge], with its arguments in the stages' terms. It
// does not change once it is made.
type request struct {
	opts  Options
	first *profile.Profile // the first input
	files input.Files      // the inputs that have samples or settings
	given input.Files      // those whose recordings are used

	// selected opens the recordings on its first call, which a run that finds nothing to do never makes.
	selected func() (input.Selection, error)
	dropped  []Recording

	// These are zero if no input has samples.
	carry.Config
	prior decide.Prior
	notes []*Error // on the environment and the inputs
}

// newRequest checks the inputs, and finds the settings, today's code and the recordings to use.
func newRequest(ctx context.Context, inputs []Input, opts Options) (*request, error) {
	given := make([]input.File, len(inputs))
	for i, in := range inputs {
		given[i] = input.File{Profile: in.Profile, Path: pgofile.From(opts.Dir, in.File), Role: in.Role, SameRecording: in.SameRecording, Now: in.Now}
	}
	files, err := input.Check(given)
	if err != nil {
		return nil, err
	}
	req := &request{opts: opts, first: inputs[0].Profile, files: files, given: files.With(Held, New)}
	if len(req.given) == 0 {
		return req, nil
	}
	resolved, err := opts.resolveSettings(ctx, files)
	if err != nil {
		return nil, err
	}
	req.notes = slices.Concat(resolved.Notes, files.Warnings())

	old := oldcode.Config{Old: opts.Old, Dir: opts.Dir, Progress: opts.progress}
	opts.progress("loading today's code")
	old.Today, err = today.Load(ctx, &cmp.Or(opts.Workspace, new(Workspace)).loaded, today.Request{
		Command:      gotool.Command(resolved.Go),
		Package:      opts.Package,
		Binary:       pgofile.From(opts.Dir, opts.Binary),
		NeedsSource:  opts.Package != "" || old.Named(),
		ForThisShell: opts.Exact,
	})
	if err != nil {
		return nil, err
	}
	req.Config = carry.Config{Config: old, Memory: resolved.Memory, OldBinary: pgofile.From(opts.Dir, opts.OldBinary), NoShortcuts: opts.noShortcuts}
	req.Settings.Target = gocmd.Command(old.Today.Command).Target()
	if remembered := files.Memory(); remembered != nil {
		req.Remembered = remembered.Settings.Renames
	}

	reweighed, err := req.selectRecordings()
	if err != nil {
		return nil, err
	}
	req.prior = decide.Survey(ctx, req.given, reweighed, req.Config)
	return req, nil
}

// selectRecordings fills in given, selected and dropped. It reports whether the
// recordings or their shares are other than the first file has them.
func (req *request) selectRecordings() (reweighed bool, err error) {
	how := input.Options{Today: req.Today, KeepLabels: req.opts.KeepLabels}
	if blend := req.opts.Blend; blend != nil || (len(req.given) > 1 && req.given.Blended()) {
		how.Blend = &input.Blend{HalfLife: req.Settings.HalfLife, Drop: cmp.Or(blend, new(Blend)).Drop}
	}
	req.selected = sync.OnceValues(func() (input.Selection, error) { return req.files.Select(how) })
	if only := req.files[0]; len(req.files) == 1 && only.Role == Held && only.State != nil && how.Blend == nil {
		return false, nil
	}
	selection, err := req.selected()
	if err != nil {
		return false, err
	}
	req.given, req.dropped = selection.Files, selection.Dropped
	req.notes = append(req.notes, selection.Warnings...)
	if slices.ContainsFunc(req.dropped, func(r Recording) bool { return r.Dropped != DroppedEdited }) {
		req.Settings.Renames = withoutObsoleteRenames(req.Settings.Renames, req.Remembered, selection)
	}
	first := req.given[0]
	return (how.Blend != nil || first.State != nil) && (first.Role == New || !slices.Equal(selection.Parts(), first.Parts())), nil
}

// shortcut returns the result if it is clear without matching that nothing needs
// to change. Otherwise it returns nils.
func (req *request) shortcut() (*profile.Profile, *Report) {
	switch {
	case len(req.given) == 0:
		return req.first, &Report{Version: ReportVersion, Package: req.opts.Package, Before: 100, After: 100}
	case req.prior.UpToDate() && !req.opts.Detail && !req.opts.noShortcuts:
		kept := req.given[0]
		return kept.Profile, req.summary(decide.UpToDate(kept), remembered(kept.State.Totals), kept.Profile, kept.Parts())
	}
	return nil, nil
}

// carry carries the recordings.
func (req *request) carry(ctx context.Context) (carry.Set, error) {
	selection, err := req.selected()
	if err != nil {
		return carry.Set{}, err
	}
	cfg := req.Config
	cfg.SearchAgain = req.prior.OlderMatcher // This matcher's result will replace the older one's, so it needs the best evidence there is.
	return carry.All(ctx, selection.Builds, cfg)
}

// encode returns the profile that the verdict asks for.
func (req *request) encode(ctx context.Context, d draft.Draft, outcome decide.Outcome, effect recording.Effect) (*profile.Profile, error) {
	// An interrupted stage returns no error, only an incomplete draft.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	switch outcome.Verdict {
	case decide.Write:
		req.opts.progress("writing")
		out, err := d.Encode(decide.NextState(req.given, d, req.Config), effect)
		return out, problem.Wrap(problem.BadProfile, err)
	case decide.Refuse:
		return nil, problem.Newf(problem.WorseFit, "refused: only %.1f%% of the hot weight would fit today's code, and %.1f%% does now; "+
			"record a new profile, or check the old code, the tags and the platform", outcome.After.Percent(), outcome.Before.Percent())
	}
	return req.given[0].Profile, nil
}
