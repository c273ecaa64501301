package main

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/pgorefresh/pgorefresh/internal/report"
)

// terminal returns w's descriptor if w is a terminal that takes ANSI sequences.
func terminal(w io.Writer) (fd int, ok bool) {
	f, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0, false
	}
	fd = int(f.Fd())
	return fd, term.IsTerminal(fd) && enableANSI(f)
}

// statusLine returns a status line on w, or nil if w is no terminal.
func statusLine(w io.Writer) *report.Status {
	fd, ok := terminal(w)
	if !ok {
		return nil
	}
	return report.NewStatus(w, func() int {
		width, _, _ := term.GetSize(fd) // 0 if it is unknown
		return width
	})
}
