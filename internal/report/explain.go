package report

import "github.com/pgorefresh/pgorefresh/bridge"

// Explain prints how functions were matched.
func (p Printer) Explain(functions []bridge.Function) {
	for _, f := range functions {
		p.line(plain.of("%s %s %s", f.Name, f.Quality, f.Reason))
	}
}
