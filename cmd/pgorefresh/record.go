package main

import (
	"cmp"
	"time"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/record"
	"github.com/pgorefresh/pgorefresh/internal/report"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// record adds new recordings to a profile, or makes the first, and refreshes it.
func (c *command) record() error {
	endpoints, err := c.endpoints()
	if err != nil {
		return err
	}
	samples := endpoints != nil || c.benchmarks != "" || c.programArgs != nil
	onlyReweighs := !c.replace && (c.drop != nil || c.halfLife != 0)
	switch {
	case !samples && c.inputs == nil && !onlyReweighs:
		return problem.Usagef("record needs samples: give the program's arguments after --, or -url for a server, -bench for benchmarks or -i for a file")
	case !samples && c.seconds != 0:
		return problem.Usagef("-seconds is how long the program, -bench or -url is recorded; add one of them, or drop it")
	}
	c.opts.Blend = &bridge.Blend{HalfLife: c.halfLife, Drop: c.drop}

	return c.oneTarget(func(t target, req store.Request) error {
		req.Replace = c.replace
		r, benchmarks, err := record.Job{
			Endpoints: endpoints,
			Workload:  c.workload(t),
			Length:    time.Duration(cmp.Or(c.seconds, record.DefaultSeconds)) * time.Second,
			Step:      c.say, Progress: c.progress.Set, Warn: c.warn,
		}.Run(c.ctx, req)
		if err != nil {
			return c.withWayOut(err)
		}
		return c.summarize(report.Result{Result: r, Benchmarks: benchmarks})
	})
}

// endpoints checks -url and -header. No error shows their values, which may hold credentials.
func (c *command) endpoints() ([]record.Endpoint, error) {
	if c.headers != nil && c.urls == nil {
		return nil, problem.Usagef("-header is for the requests of -url; add that")
	}
	header, err := record.ParseHeader(c.headers)
	if err != nil {
		return nil, problem.Usagef("-header: %w", err)
	}
	var endpoints []record.Endpoint
	for _, address := range c.urls {
		e, err := record.NewEndpoint(address, header, c.seconds)
		if err != nil {
			return nil, problem.Usagef("-url: %w", err)
		}
		endpoints = append(endpoints, e)
	}
	return endpoints, nil
}
