package report

import (
	"fmt"
	"io"

	"github.com/pgorefresh/pgorefresh/bridge"
)

// Summary prints a result in a few lines.
func Summary(w io.Writer, r Result, verbose bool) {
	fmt.Fprintf(w, "%s: %.1f%% of the hot weight fitted before, %.1f%% fits now %+v %+v %+v\n", r.Package, r.Before, r.After, r.Hot, r.Inferred, r.Sources)
	if verbose {
		for _, x := range r.Renames {
			fmt.Fprintln(w, "rename", x)
		}
		for _, x := range r.Losses {
			fmt.Fprintln(w, "lost", x)
		}
	}
}

// Explain prints how functions were matched.
func Explain(w io.Writer, functions []bridge.Function) {
	for _, f := range functions {
		fmt.Fprintf(w, "%s %s %s %s\n match %+v\n runner %+v\n", f.Name, f.Source, f.Quality, f.Reason, f.Match, f.RunnerUp)
		for _, c := range f.Calls {
			fmt.Fprintln(w, " ", c)
		}
	}
}
