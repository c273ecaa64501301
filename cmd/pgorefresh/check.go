package main

import (
	"time"

	"github.com/pgorefresh/pgorefresh/internal/report"
)

// check fails if a profile is too stale or too much of it is lost.
func (c *command) check() error {
	return c.each(c.args, func(t target) error {
		_, result, err := c.carry(t)
		if err != nil {
			return err
		}
		result.Check = &report.Check{
			Stale: result.Stale(), MaxStale: c.maxStale, Lost: result.Lost(), MaxLost: c.maxLost, Now: time.Now(),
		}
		if result.Check.OK = result.Stale() <= c.maxStale && result.Lost() <= c.maxLost; !result.Check.OK && c.status == exitOK {
			c.status = exitStale
		}
		return c.print(result, false)
	})
}
