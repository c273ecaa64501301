package main

import (
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/pgorefresh/pgorefresh/internal/diff"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/report"
)

// show prints a profile as text. Git gives up a whole diff if its textconv fails, so
// whatever a file holds, show says what that is and succeeds.
func (c *command) show() error {
	if len(c.args) != 1 {
		return problem.Usagef("show takes one file, as in pgorefresh show default.pgo")
	}
	file, err := os.Open(c.path(c.args[0]))
	if err != nil {
		return fmt.Errorf("%w; name a profile, such as default.pgo", err)
	}
	defer file.Close() //nolint:errcheck // it is only read
	data, err := pgofile.ReadAll(file)
	if err == nil {
		err = c.isolated(func() error {
			content, err := diff.Decode(data)
			if err != nil {
				return err
			}
			return report.Show(c.stdout, content)
		})
	}
	if err != nil {
		// The name is left out, since git makes up a new one each time. The digest shows whether two such files differ.
		fmt.Fprintf(c.stdout, "unreadable: %s\n%d bytes, SHA-256 %x\n", report.Plain(err.Error()), len(data), sha256.Sum256(data))
	}
	return nil
}
