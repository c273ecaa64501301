package plan

import (
	"context"

	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
)

// screen drops the proposals that the compiler cannot use, and those that would
// move a buffer into another function's frame. It leaves the measured calls alone.
// The pass withhold does the same and more, so only one of the two runs.
func screen(ctx context.Context, d draft.Draft) draft.Draft {
	return newSurvey(ctx, d).trim(d, proposedLine, bufferRule)
}

// minBuffer is the size of a variable that must stay in its own function's frame.
// That frame is gone when the function returns, but the host's stays while its
// goroutine waits. A new goroutine's whole stack has 2 KB.
const minBuffer = 1 << 10

var bufferRule = rule{
	reason: recording.LargeFrame,
	size:   bufferSize,
	excess: anyExcess,
}

// bufferSize returns the size of the largest buffer that a copy brings with it, or 0.
func bufferSize(n *inliner.Node) int {
	size := 0
	if n.Body.Buffer >= minBuffer {
		size = n.Body.Buffer
	}
	for _, c := range n.Copies {
		if !c.NeedsHeat { // The others are judged on their own.
			size = max(size, bufferSize(c))
		}
	}
	return size
}
