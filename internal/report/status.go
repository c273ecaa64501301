package report

import (
	"cmp"
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	statusPeriod = time.Second // a shorter run needs no reassurance
	usualWidth   = 80
	eraseLine    = "\r\x1b[K"
)

// A Status is one line on a terminal that says what a long run is doing. It
// appears once the run is a second old. A nil Status shows nothing.
type Status struct {
	w     io.Writer
	width func() int
	start time.Time

	mu    sync.Mutex
	step  string
	timer *time.Timer
	shown bool
}

// NewStatus starts the clock of a status line. The function returns the
// terminal's width in columns, or 0.
func NewStatus(w io.Writer, width func() int) *Status {
	return &Status{w: w, width: width, start: time.Now()}
}

// Set says what the run is doing now.
func (s *Status) Set(step string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.step = step
	s.draw()
}

// Clear removes the line until the next Set, so that other text can be printed.
func (s *Status) Clear() { s.Set("") }

// draw shows or erases the line, and sets a timer to show its next second. The caller holds s.mu.
func (s *Status) draw() {
	if s.timer != nil {
		s.timer.Stop()
	}
	if s.step == "" {
		if s.shown {
			fmt.Fprint(s.w, eraseLine)
		}
		s.shown = false
		return
	}
	age := time.Since(s.start)
	if age >= statusPeriod {
		// A line that wraps cannot be erased. Any character outside ASCII may take two columns.
		text, room := fmt.Sprintf("pgorefresh (%v): %s", age.Truncate(statusPeriod), Plain(s.step)), cmp.Or(s.width(), usualWidth)
		for i, r := range text {
			room -= min(len(string(r)), 2)
			if room < 1 {
				text = text[:i]
				break
			}
		}
		fmt.Fprint(s.w, eraseLine, text)
		s.shown = true
	}
	s.timer = time.AfterFunc(statusPeriod-age%statusPeriod, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.draw()
	})
}
