package bridge

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/oldcode"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/decide"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
	"github.com/pgorefresh/pgorefresh/internal/target"
)

// A request is one call of [Merge], with its arguments in the stages' terms. It
// does not change once it is made.
type request struct {
	opts   Options
	first  *profile.Profile // the first input
	inputs int              // how many there are
	given  input.Files      // the inputs whose recordings are used

	// selected opens the recordings on its first call. That is put off because it costs as
	// much as all the rest of a run that finds nothing to do.
	selected func() (input.Selection, error)
	dropped  []input.Dropped

	// These are zero if no input has samples.
	carry.Config
	prior decide.Prior
	notes []*Error // on the environment and the inputs
}

// newRequest checks the inputs, and finds today's code and the settings.
func newRequest(ctx context.Context, inputs []Input, opts Options) (*request, error) {
	files := make([]input.File, len(inputs))
	for i, in := range inputs {
		files[i] = input.File{Profile: in.Profile, Path: opts.path(in.File), SameBatch: in.SameBatch, Time: in.Time}
	}
	all, err := input.Check(files)
	if err != nil {
		return nil, err
	}
	req := &request{opts: opts, first: inputs[0].Profile, inputs: len(inputs)}
	if len(all) == 0 {
		return req, nil
	}
	// A profile that cannot be read has nothing to pass on.
	replaced, _ := input.Check([]input.File{{Profile: opts.Replaces}})
	earlier := slices.Concat(all, replaced)
	reweighed, err := req.selectRecordings(all, replaced, opts.blend(earlier.State()))
	if err != nil {
		return nil, err
	}

	remembered := recall(req.given, earlier)
	settings, err := opts.settings(remembered)
	if err != nil {
		return nil, err
	}
	cmd, notes, err := opts.chooseBuild(ctx, remembered.State)
	if err != nil {
		return nil, err
	}
	req.notes = append(req.notes, notes...)
	old := oldcode.Config{Old: opts.Old, Dir: opts.Dir, NoShortcuts: opts.noShortcuts, Progress: opts.progress}
	opts.progress("loading today's code")
	old.Today, err = today.Load(ctx, &cmp.Or(opts.Workspace, new(Workspace)).loaded, today.Request{
		Command:     cmd,
		Package:     opts.Package,
		Binary:      opts.path(opts.Binary),
		NeedsSource: opts.Package != "" || old.Named(),
	})
	if err != nil {
		return nil, err
	}
	settings.Target = target.Of(old.Today.Command)

	req.Config = carry.Config{Config: old, Settings: settings, Bars: remembered.bars, OldBinary: opts.path(opts.OldBinary)}
	if remembered.State != nil {
		req.Remembered = remembered.Settings.Renames
		if opts.Choices == nil {
			req.Tuned = remembered.Tuned
		}
	}
	req.prior = decide.Survey(ctx, req.given, req.Config, opts.Exact)
	if reweighed {
		req.prior = req.prior.Reweighed()
	}
	return req, nil
}

// blend returns how the recordings are to be blended, or nil if they are not. The state is
// what the profile remembers, and may be nil.
func (o Options) blend(state *recording.State) *input.Blend {
	if o.Blend == nil {
		return nil
	}
	blend := &input.Blend{HalfLife: o.Blend.HalfLife, Drop: o.Blend.Drop}
	if state != nil {
		blend.HalfLife = cmp.Or(blend.HalfLife, state.Settings.HalfLife)
	}
	return blend
}

// selectRecordings fills in given, selected and dropped. It reports whether a blend has
// left the recordings or their shares other than the first file has them.
func (req *request) selectRecordings(all, replaced input.Files, blend *input.Blend) (reweighed bool, err error) {
	req.given = all
	req.selected = sync.OnceValues(func() (input.Selection, error) { return all.Select(blend) })
	if len(all) == 1 && blend == nil && replaced == nil {
		return false, nil
	}
	if blend != nil && blend.HalfLife < 0 {
		return false, problem.Newf(problem.BadSetting, "the half-life cannot be %v: give a positive one", blend.HalfLife)
	}
	selection, err := req.selected()
	if err != nil {
		return false, err
	}
	req.given, req.notes = selection.Files, selection.Warnings
	req.dropped = slices.Concat(selection.Dropped, replacedParts(replaced, selection.Parts()))
	return blend != nil && !slices.Equal(selection.Parts(), req.given[0].StoredParts()), nil
}

// shortcut returns the result if it is clear without matching that nothing needs
// to change. Otherwise it returns nils.
func (req *request) shortcut() (*profile.Profile, *Report) {
	switch {
	case len(req.given) == 0:
		return req.first, &Report{Version: ReportVersion, Package: req.opts.Package, Before: 100, After: 100}
	case req.prior.UpToDate() && !req.opts.Detail && !req.opts.noShortcuts:
		kept := req.given[0]
		return kept.Profile, req.summary(decide.UpToDate(kept), kept.Profile, kept.StoredParts())
	}
	return nil, nil
}

// carry carries the recordings. A snapshot says less than the source that it was
// made from, so if it gives a worse result than the given profile, carry looks
// for that source before it settles for less.
func (req *request) carry(ctx context.Context) (carry.Set, error) {
	selection, err := req.selected()
	if err != nil {
		return carry.Set{}, err
	}
	recordings := selection.Recordings
	cfg := req.Config
	// The result of a newer matcher always wins, so it gets the best evidence from the start.
	cfg.SearchAgain = req.prior.OlderMatcher
	carried, err := carry.All(ctx, recordings, cfg)
	if err != nil || cfg.SearchAgain || cfg.Old != "" || req.prior.Current || !carried.Any((*oldcode.Side).UsesExcerpts) {
		return carried, err
	}
	trial := draft.New(carried)
	if !decide.FitsLess(trial.Fit().Percent() - trial.FitOf(ctx, req.given.Profiles()).Percent()) {
		return carried, nil
	}
	carried.Close()
	cfg.SearchAgain = true
	return carry.All(ctx, recordings, cfg)
}

// encode returns the profile that the verdict asks for.
func (req *request) encode(ctx context.Context, d draft.Draft, outcome decide.Outcome) (*profile.Profile, error) {
	// An interrupted stage gives up in silence, and leaves a draft that is not complete.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	switch outcome.Verdict {
	case decide.Write:
		req.opts.progress("writing")
		out, err := d.Encode(decide.NextState(req.given, d, req.Config))
		return out, problem.Wrap(problem.BadProfile, err)
	case decide.Refuse:
		return nil, problem.Newf(problem.WorseFit, "refused: only %.1f%% of the hot weight would fit today's code, and %.1f%% does now; "+
			"record a new profile, or check the old code, the tags and the platform", outcome.After.Percent(), outcome.Before.Percent())
	}
	return req.given[0].Profile, nil
}
