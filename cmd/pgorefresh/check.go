package main

import (
	"time"
)

// check fails if a profile is too stale or too much of it is lost.
func (c *command) check() error {
	return c.each(c.args, func(t target) error {
		_, result, err := c.carry(t)
		if err != nil {
			return err
		}
		result.Judge(c.maxStale, c.maxLost, time.Now())
		if !result.Check.OK && c.status == exitOK {
			c.status = exitStale
		}
		return c.print(result, false)
	})
}
