package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/measure/tune"
)

const defaultTuneBudget = 10 * time.Minute

// tune searches for the choices of inlining that make the workload fastest, and stores those that it confirms.
func (c *command) tune() error {
	if c.clear {
		return c.clearChoices()
	}
	deadline := time.Now().Add(cmp.Or(c.budget, defaultTuneBudget))
	return c.oneTarget(func(t target) error {
		inputs, err := c.read(t)
		if err != nil {
			return err
		}
		out, result, err := c.merge(t, inputs)
		if err != nil {
			return err
		}
		tuner := tuner{c, t, inputs, result.Tuned}
		found, searchErr := tuner.search(out, deadline)
		if searchErr != nil && found.Changes == nil {
			return c.withWayOut(searchErr)
		}

		// A choice that has stood another search is stored anew, for the function as it is now.
		renewed := slices.ContainsFunc(result.Tuned, func(f bridge.Tuned) bool { return f.Gone || (f.Changed && found.Trials > 0) })
		worthWriting := found.Changes != nil || renewed
		if worthWriting {
			// What has been confirmed is kept even after an interrupt.
			out, result.Report, err = tuner.refresh(context.WithoutCancel(c.ctx), tune.Choices(found.Changes))
			if err != nil {
				return err
			}
			result.Warnings = warningsWithFlags(result.Report)
		}
		result.Tune = &found
		if worthWriting || c.output != "" {
			if err := c.save(t, inputs, out, &result); err != nil {
				return err
			}
		}
		return cmp.Or(c.print(result, false), c.withWayOut(searchErr))
	})
}

// clearChoices refreshes each target without the choices that its profile holds.
func (c *command) clearChoices() error {
	if c.benchmarks != "" || c.in != nil || c.budget != 0 || c.programArgs != nil {
		return usagef("tune -clear runs nothing, so it takes no workload; clear first, and then tune")
	}
	c.opts.Choices = map[string]bridge.Choice{}
	return c.each(c.args, func(t target) error {
		inputs, err := c.read(t)
		if err != nil {
			return err
		}
		if settings := remembered(inputs, nil); settings != nil && len(settings.Choices) > 0 {
			c.note(t.home + ": forgetting the choices for " + strings.Join(slices.Sorted(maps.Keys(settings.Choices)), ", "))
		}
		return c.refreshInputs(t, inputs)
	})
}

// A tuner refreshes one target with other choices.
type tuner struct {
	*command
	target
	given []source
	tuned []bridge.Tuned // the choices that the profile has
}

// search runs the search, given the profile as a refresh leaves it.
func (t tuner) search(refreshed *profile.Profile, deadline time.Time) (tune.Tuning, error) {
	functions, err := bridge.ListAlternatives(t.ctx, inputsOf(t.given), t.optionsFor(t.target, t.given))
	if err != nil || functions == nil {
		return tune.Tuning{}, withFlags(err)
	}
	lab, err := t.newLab(t.target, refreshed, time.Until(deadline))
	if err != nil {
		return tune.Tuning{}, err
	}
	defer lab.Close() //nolint:errcheck // nothing is lost with its files
	return tune.Job{
		Functions: functions,
		Refresh: func(ctx context.Context, changes map[string]bridge.Choice) (*profile.Profile, error) {
			p, _, err := t.refresh(ctx, changes)
			return p, err
		},
		Lab:      lab,
		Deadline: deadline,
		Progress: t.step,
	}.Run(t.ctx)
}

// refresh returns the profile with some choices changed. It forgets those for functions that are gone.
func (t tuner) refresh(ctx context.Context, changes map[string]bridge.Choice) (*profile.Profile, *bridge.Report, error) {
	opts := t.optionsFor(t.target, t.given)
	opts.Choices = map[string]bridge.Choice{}
	for _, f := range t.tuned {
		if !f.Gone {
			opts.Choices[f.Function] = f.Choice
		}
	}
	maps.Copy(opts.Choices, changes)
	p, r, err := bridge.Merge(ctx, inputsOf(t.given), opts)
	return p, r, withFlags(err)
}
