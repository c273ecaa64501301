package bridge

import (
	"github.com/pgorefresh/pgorefresh/internal/recording"
	"github.com/pgorefresh/pgorefresh/match"
)

func (r *refresh) infer(out *recording.Output, totals *recording.Totals) {}

func (p *part) shares() func(match.Placed) []int64 { return nil }
