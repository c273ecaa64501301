package main

import (
	"context"
	"fmt"
	"io"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/score"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

// An edgesRow holds a pair's scores: of the stale profile, of the second fresh one and of the refreshed one.
type edgesRow struct {
	name              string
	stale, fresh, got score.Score
}

// compareEdges prints the scores. Their mean leaves out the compiler, which has no old source, and any pair with next to nothing to recover.
func (e *evaluation) compareEdges(ctx context.Context, pairs []pair, w io.Writer) error {
	fmt.Fprint(w, tableHead("Program", "Stale coverage", "Coverage", "Recovery", "Overlap", "Hot edges", "Rest"))
	rows, err := measureAll(ctx, pairs, w, e.scoreEdges)
	counted, sum := 0, 0.0
	for _, r := range rows {
		if r.name != compilerPair && r.hasGap() {
			counted, sum = counted+1, sum+r.got.Recovery
		}
	}
	if err == nil && counted > 0 {
		fmt.Fprintf(w, "\nMean recovery of %d: %.3f\n", counted, sum/float64(counted))
	}
	return err
}

func (e *evaluation) scoreEdges(ctx context.Context, p pair) (edgesRow, error) {
	out, _, err := e.refresh(ctx, p)
	if err != nil {
		return edgesRow{}, err
	}
	var w []edges.Weights
	for _, file := range []string{p.stale, p.file("fresh.pprof"), p.file("fresh2.pprof"), out} {
		profile, err := pgofile.Read(file)
		if err != nil {
			return edgesRow{}, err
		}
		w = append(w, edges.Of(profile))
	}
	of := func(got edges.Weights) score.Score { return score.Of(w[0], w[1], w[2], got) }
	return edgesRow{name: p.name, stale: of(w[0]), fresh: of(w[2]), got: of(w[3])}, nil
}

// minGap is the least coverage that a stale profile must have lost for its
// recovery, which divides by that loss, to be more than noise.
const minGap = 0.01

func (r edgesRow) hasGap() bool { return r.fresh.Coverage-r.stale.Coverage > minGap }

func (r edgesRow) String() string {
	share := func(x float64) string { return fmt.Sprintf("%.3f", x) }
	recovery := "-"
	if r.hasGap() {
		recovery = share(r.got.Recovery)
	}
	return tableRow(r.name, share(r.stale.Coverage), share(r.got.Coverage), recovery, share(r.got.Overlap), fmt.Sprintf("%.2f", r.got.Size), share(r.got.Rest))
}
