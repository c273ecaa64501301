package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/match"
)

// divide shares out the weight of each call that has been duplicated into
// several branches, in proportion to how often the branches are inferred to run.
func divide(d draft.Draft) draft.Draft {
	duplicated := duplicatedCalls(d.Carried)
	if len(duplicated) == 0 {
		return d
	}
	instances := sampledInstances(d.Carried)
	divisions := draft.Divisions{}
	dealt := map[callPlace][]int64{}
	for _, dup := range duplicated {
		offsets := append([]int{dup.call.Offset}, dup.call.Also...)
		place := callPlace{dup.call.Name, dup.call.Offset}
		if len(dealt[place]) != len(offsets) {
			dealt[place] = make([]int64, len(offsets))
		}
		weights := deal(dup.weight, shares(instances[dup.call.Name], offsets), dealt[place])
		divisions[dup.stack] = draft.Division{Frame: dup.frame, Offsets: offsets, Weights: weights}
	}
	return d.Divide(divisions)
}

// A callPlace is a line of a function.
type callPlace struct {
	function string
	offset   int
}

// A duplicatedCall is a frame of a stack whose call has several places today.
type duplicatedCall struct {
	stack  draft.StackID
	frame  int
	call   match.Placed
	weight int64
	path   string // the whole stack, spelled out
}

// duplicatedCalls lists the stacks that have such a call. Only one call of a
// stack is divided, which is the nearest to the leaf.
func duplicatedCalls(carried carry.Set) []duplicatedCall {
	var found []duplicatedCall
	for _, c := range carried.Builds {
		for stack := range c.Stacks() {
			for i, frame := range slices.Backward(stack.Placed) {
				if frame.Also != nil && stack.Weight > 0 {
					found = append(found, duplicatedCall{draft.StackID{Build: c, Index: stack.Index}, i, frame, stack.Weight, spell(stack.Placed)})
					break
				}
			}
		}
	}
	// What is left over from rounding goes to the next stack, so the order matters. It must not be that of the
	// samples, which a refresh changes, or the next refresh would divide the weights differently.
	slices.SortStableFunc(found, func(a, b duplicatedCall) int { return cmp.Compare(a.path, b.path) })
	return found
}

func spell(stack []match.Placed) string {
	var b strings.Builder
	for _, frame := range stack {
		fmt.Fprintln(&b, frame.Name, frame.Offset)
	}
	return b.String()
}

// shares returns the proportions in which the given offsets of a function run.
// None is 0, since thin samples cannot show that a branch is never taken. The
// instance is nil if the function has no samples of its own.
func shares(in *instance, offsets []int) []int64 {
	shares := slices.Repeat([]int64{1}, len(offsets))
	if in != nil {
		for i, offset := range offsets {
			shares[i] = count.Add(1, in.measuredCounts()[in.f.BlockAt(offset)])
		}
	}
	return shares
}

// deal divides a weight so that the totals in dealt, to which it adds the result,
// keep to the shares. Weights of 1 could not do that if each were rounded alone.
func deal(weight int64, shares, dealt []int64) []int64 {
	total := weight
	for _, n := range dealt {
		total = count.Add(total, n)
	}
	parts := count.Split(total, shares)
	for i, due := range parts {
		parts[i] = min(weight, max(0, due-dealt[i]))
		weight -= parts[i]
		dealt[i] += parts[i]
	}
	return parts
}
