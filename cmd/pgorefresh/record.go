package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
	"github.com/pgorefresh/pgorefresh/internal/record"
	"github.com/pgorefresh/pgorefresh/internal/report"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
)

// record adds new recordings to a profile, or makes the first, and refreshes it.
func (c *command) record() error {
	endpoints, err := c.endpoints()
	if err != nil {
		return err
	}
	files := c.inputs
	c.inputs = nil // They are added to default.pgo, and do not stand in for it.
	hasNew := endpoints != nil || c.benchmarks != "" || files != nil
	onlyReweighs := !c.replace && (c.drop != nil || c.halfLife != 0)
	if !hasNew && !onlyReweighs {
		return usagef("record needs samples: give -bench for benchmarks, as in -bench ., -url for a server, or -i for a file")
	}
	c.opts.Blend = &bridge.Blend{HalfLife: c.halfLife, Drop: c.drop}

	return c.oneTarget(func(t target) error {
		var held []source
		if !hasNew || (exists(t.home) && !c.replace) {
			held, err = c.read(t)
			if err != nil && hasNew {
				return fmt.Errorf("%w; or start anew with -replace", err)
			}
			if err != nil {
				return err
			}
		}
		added, err := c.readAdded(files)
		if err != nil {
			return err
		}
		taken, err := c.takeSamples(t, endpoints, remembered(held, c.replacedProfile(t, held)))
		if err != nil {
			return err
		}
		if err := c.blend(t, held, slices.Concat(added, taken)); err != nil {
			return c.rescue(taken, err)
		}
		return nil
	})
}

// blend refreshes what a profile holds together with new recordings, and saves the result.
func (c *command) blend(t target, held, added []source) error {
	now := time.Now()
	for i := range added {
		added[i].Time = now
	}
	sources := slices.Concat(held, added)
	out, result, err := c.merge(t, sources)
	if err != nil {
		return err
	}
	var unrepeated []source
	for i, s := range added {
		repeats := func(p *bridge.Error) bool {
			return p.Kind == bridge.Repeated && slices.Contains(p.Inputs(), len(held)+i)
		}
		if !slices.ContainsFunc(result.Problems, repeats) {
			unrepeated = append(unrepeated, s)
			c.warnOfTime(s, result.Report)
		}
	}
	if unrepeated != nil {
		result.Record = describeSamples(unrepeated)
	}
	if err := c.save(t, sources, out, &result); err != nil {
		return err
	}
	return c.print(result, false)
}

// warnOfTime warns of a new recording whose time is likely to be wrong.
func (c *command) warnOfTime(s source, r *bridge.Report) {
	const day = 24 * time.Hour
	recorded := time.Unix(0, s.Profile.TimeNanos)
	if recorded.After(s.Time.Add(day)) {
		c.warn(fmt.Sprintf("%s: its time is in the future (%s), so the other recordings fade beside it; if that is wrong, restore the file from git",
			s.name, recorded.UTC().Format(time.DateOnly)))
	}
	if slices.ContainsFunc(r.Dropped, func(d bridge.Recording) bool { return d.Time.Equal(recorded) && d.Dropped != bridge.DroppedReplaced }) {
		c.warn(s.name + ": it is dropped at once, since the profile has much newer recordings; if their time is wrong, remove them with -drop or -replace")
	}
}

// endpoints checks -url and -header. No error shows their values, which may hold credentials.
func (c *command) endpoints() ([]record.Endpoint, error) {
	if c.headers != nil && c.urls == nil {
		return nil, usagef("-header is for the requests of -url; add that")
	}
	header, err := record.ParseHeader(c.headers)
	if err != nil {
		return nil, usagef("-header: %w", err)
	}
	var endpoints []record.Endpoint
	for _, address := range c.urls {
		e, err := record.NewEndpoint(address, header, c.seconds)
		if err != nil {
			return nil, usagef("-url: %w", err)
		}
		endpoints = append(endpoints, e)
	}
	return endpoints, nil
}

func (c *command) readAdded(files []string) ([]source, error) {
	var added []source
	for _, file := range files {
		s, err := c.readFile(c.inputPath(file))
		if err != nil {
			return nil, err
		}
		if len(s.Profile.Sample) == 0 {
			return nil, fmt.Errorf("%s: the profile has no samples; record while the program is busy", s.name)
		}
		added = append(added, s)
	}
	return added, nil
}

// takeSamples records from the servers and from the benchmarks. The settings may be nil.
func (c *command) takeSamples(t target, endpoints []record.Endpoint, settings *recording.Settings) ([]source, error) {
	var taken []source
	if c.benchmarks != "" {
		spec := workload.Spec{Go: c.benchmarkCommand(settings), Package: t.pkg, Bench: c.benchmarks, In: c.in}
		length := time.Duration(cmp.Or(c.seconds, record.DefaultSeconds)) * time.Second
		c.step(fmt.Sprintf("recording benchmarks for about %v", length))
		p, err := record.Benchmarks(c.ctx, spec, length, c.progress.Set)
		if err != nil {
			return nil, c.withWayOut(err)
		}
		taken = append(taken, unsaved("the benchmarks", p))
	}
	if endpoints == nil {
		return taken, nil
	}
	fetched, err := c.fetch(endpoints)
	if err != nil && taken != nil && c.ctx.Err() == nil {
		c.warn(err.Error())
		err = nil
	}
	return append(taken, fetched...), err
}

// benchmarkCommand returns the go command for this machine, with the tags that the profile has or is to have.
func (c *command) benchmarkCommand(settings *recording.Settings) gotool.Command {
	var cmd gotool.Command
	if settings != nil {
		cmd.Tags = settings.Command().Tags
	}
	if c.opts.Tags != nil {
		cmd.Tags = cmp.Or(*c.opts.Tags, gotool.NoTags)
	}
	cmd.Dir, cmd.Mod, cmd.GOOS, cmd.GOARCH = c.opts.Dir, c.opts.Mod, runtime.GOOS, runtime.GOARCH
	return cmd
}

// fetch records from all the endpoints at once, as one recording. It fails only if all of them do.
func (c *command) fetch(endpoints []record.Endpoint) ([]source, error) {
	what := endpoints[0].String()
	if len(endpoints) > 1 {
		what = fmt.Sprintf("%d URLs", len(endpoints))
	}
	c.step(fmt.Sprintf("recording from %s for up to %ds", what, endpoints[0].Seconds()))
	c.progress.Set("waiting for " + what)
	profiles, failures := make([]*profile.Profile, len(endpoints)), make([]error, len(endpoints))
	var fetches sync.WaitGroup
	for i, e := range endpoints {
		fetches.Go(func() { profiles[i], failures[i] = e.Fetch(c.ctx) })
	}
	fetches.Wait()
	if err := c.ctx.Err(); err != nil {
		return nil, err
	}
	if len(endpoints) == 1 && failures[0] != nil {
		return nil, failures[0]
	}

	var fetched []source
	for i, e := range endpoints {
		if failures[i] != nil {
			c.warn(failures[i].Error())
			continue
		}
		s := unsaved(e.String(), profiles[i])
		s.SameBatch = fetched != nil
		fetched = append(fetched, s)
	}
	if fetched == nil {
		return nil, fmt.Errorf("none of the %s gave a profile, so nothing is recorded", what)
	}
	return fetched, nil
}

func describeSamples(added []source) *report.Recorded {
	calls, samples := edges.Weights{}, int64(0)
	for _, s := range added {
		counted := input.Standardize(s.Profile)
		samples += input.CountSamples(counted)
		for e, weight := range edges.Of(counted) {
			calls[e] += weight
		}
	}
	return &report.Recorded{Samples: samples, Unseen: 100 * calls.Unseen(), TooFew: calls.Thin(samples)}
}

// rescue saves the samples that were just taken, after a refresh has failed with err.
// It returns err with the names of the files that hold them.
func (c *command) rescue(taken []source, err error) error {
	if taken == nil || c.ctx.Err() != nil {
		return err
	}
	dir, saveErr := os.MkdirTemp("", "pgorefresh-samples-")
	var flags []string
	for i, s := range taken {
		file := filepath.Join(dir, fmt.Sprintf("%d.pprof", i+1))
		data, encodeErr := pgofile.Encode(s.Profile)
		saveErr = cmp.Or(saveErr, encodeErr)
		if saveErr == nil {
			saveErr = os.WriteFile(file, data, 0o600)
		}
		flags = append(flags, "-i "+file)
	}
	if saveErr != nil {
		return fmt.Errorf("%w; the new samples could not be kept either: %w", err, saveErr)
	}
	return fmt.Errorf("%w; the new samples are kept, so run the command again with %s in place of -url and -bench", err, strings.Join(flags, " "))
}
