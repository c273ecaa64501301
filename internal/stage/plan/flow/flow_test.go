package flow

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// parse builds a graph from block counts ("?" for unknown) and edges, such as
// "0>1", or "0!1" for an unlikely one.
func parse(blocks, edges string) (g Graph) {
	for field := range strings.FieldsSeq(blocks) {
		n, _ := strconv.ParseInt(field, 10, 64) // It is 0 for "?".
		g.Blocks = append(g.Blocks, n)
	}
	for field := range strings.FieldsSeq(edges) {
		var e Edge
		var kind rune
		if _, err := fmt.Sscanf(field, "%d%c%d", &e.From, &kind, &e.To); err != nil {
			panic(err)
		}
		e.Unlikely = kind == '!'
		g.Edges = append(g.Edges, e)
	}
	return g
}

// reach returns the blocks reached from start over the edges that keep selects.
func reach(g Graph, start int, keep func(edge int) bool) []bool {
	succs := make([][]int, len(g.Blocks))
	for i, e := range g.Edges {
		if keep == nil || keep(i) {
			succs[e.From] = append(succs[e.From], e.To)
		}
	}
	seen := make([]bool, len(g.Blocks))
	for todo := []int{start}; len(todo) > 0; todo = todo[1:] {
		if b := todo[0]; !seen[b] {
			seen[b], todo = true, append(todo, succs[b]...)
		}
	}
	return seen
}

// check tests the promises in the documentation of Infer.
func check(t *testing.T, g Graph, r Result) {
	t.Helper()
	fail := func(format string, i int) {
		t.Helper()
		t.Fatalf(format+"\n%.2000s", i, fmt.Sprint(g, "\n", r))
	}
	reachable, fed := reach(g, 0, nil), reach(g, 0, func(i int) bool { return r.Edges[i] > 0 })
	in, out := make([]big.Int, len(g.Blocks)), make([]big.Int, len(g.Blocks))
	for i, e := range g.Edges {
		if r.Edges[i] < 0 {
			fail("edge %d is too low", i)
		}
		in[e.To].Add(&in[e.To], big.NewInt(r.Edges[i]))
		out[e.From].Add(&out[e.From], big.NewInt(r.Edges[i]))
	}
	for b, n := range r.Blocks {
		inflow, outflow := in[b].Cmp(big.NewInt(n)), out[b].Cmp(big.NewInt(n))
		switch {
		case n == 0 && reachable[b] && g.Blocks[b] > 0:
			fail("block %d lost its count", b)
		case n > 0 && (!fed[b] || in[0].Cmp(big.NewInt(r.Blocks[0])) == 0):
			fail("block %d is an island", b)
		case inflow > 0 || inflow < 0 && b != 0 || outflow > 0:
			fail("block %d does not conserve flow", b)
		case outflow < 0 && len(g.Blocks) < 100:
			for c, reached := range reach(g, b, nil) {
				if reached && !reach(g, c, nil)[b] {
					fail("flow ends at block %d, which has a way out", b)
				}
			}
		}
	}
}

func TestCases(t *testing.T) {
	const diamond, loop = "0>1 0>2 1>3 2>3", "0>1 1>2 2>1 1>3"
	for _, test := range []struct{ name, blocks, edges, want string }{
		{"one block", "7", "", "7"},
		{"no evidence", "? ? ? ?", loop, "0 0 0 0"},
		{"conservation", "100 30 ? ?", diamond, "100 30 70 100"},
		{"raised, not lowered", "3 50 ? 8", "0>1 1>2 2>3", "50 50 50 50"},
		{"even", "100 ? ? ?", diamond, "100 50 50 100"},
		{"even from below", "? ? ? 100", diamond, "100 50 50 100"},
		{"even exits", "90 ? ? ?", "0>1 0>2 0>3", "90 30 30 30"},
		{"even rest", "100 30 ? ? ?", "0>1 0>2 0>3 1>4 2>4 3>4", "100 30 35 35 100"},
		{"nested", "100 ? ? ? ? ?", "0>1 0>2 1>3 1>4 2>5 3>5 4>5", "100 50 50 25 25 100"},
		{"and", "100 ? ? ? ?", "0>1 0>3 1>2 1>3 2>4 3>4", "100 50 25 75 100"},
		{"unlikely", "100 ? ? ?", "0!1 0>2 1>3 2>3", "100 0 100 100"},
		{"unlikely, other arm low", "100 ? 60", "0!1 0>2", "100 0 100"},
		{"unlikely but seen", "100 4 ?", "0!1 0>2", "100 4 96"},
		{"hot loop", "? ? 500 ?", loop, "1 501 500 1"},
		{"loop without evidence", "10 ? ? ?", loop, "10 20 10 10"},
		{"nested loops", "10 ? ? ? ? ?", "0>1 1>2 2>3 3>2 2>4 4>1 1>5", "10 20 20 10 10 10"},
		{"branch in a hot loop", "1 101 ? ? ? ? ?", "0>1 1>2 2>3 2>4 3>5 4>5 5>1 1>6", "1 101 100 50 50 100 1"},
		{"break", "8 ? ? ? ? ?", "0>1 1>2 1>5 2>3 2>4 3>1 4>5", "8 12 8 4 4 8"},
		{"infinite loop", "? ? 500", "0>1 1>2 2>1", "1 501 500"},
		{"unreachable", "5 9 ?", "0>2 1>2", "5 0 5"},
	} {
		t.Run(test.name, func(t *testing.T) {
			g := parse(test.blocks, test.edges)
			r := Infer(g)
			check(t, g, r)
			if got := strings.Trim(fmt.Sprint(r.Blocks), "[]"); got != test.want {
				t.Errorf("blocks are %s, want %s", got, test.want)
			}
		})
	}
	if r := Infer(Graph{}); len(r.Blocks) != 0 {
		t.Errorf("an empty graph gives %v", r)
	}
}

// randomGraph has irreducible and infinite loops, parallel edges, several exits
// and unreachable blocks.
func randomGraph(r *rand.Rand, maxBlocks int) Graph {
	g := Graph{Blocks: make([]int64, 1+r.IntN(maxBlocks))}
	for b := range g.Blocks {
		for range []int{0, 1, 1, 2, 2, 2, 3}[r.IntN(7)] {
			to := min(b+1+r.IntN(3), len(g.Blocks)-1)
			if r.IntN(4) == 0 {
				to = r.IntN(len(g.Blocks))
			}
			g.Edges = append(g.Edges, Edge{From: b, To: to})
		}
	}
	return g
}

// execute returns how often each block of g runs in some random runs.
func execute(r *rand.Rand, g Graph) []int64 {
	n, counts := newNetwork(g), make([]int64, len(g.Blocks))
	for range 1 + r.IntN(20) {
		for v := n.root; ; {
			i := n.out[v][r.IntN(len(n.out[v]))]
			if i < len(counts) {
				counts[i]++
			}
			if v = n.arcs[i].to; v == n.root {
				break
			}
		}
	}
	return counts
}

// Counts that are possible need no change, except for the unit of flow that ties a loop to the entry.
func TestCountsOfARealRunStay(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		g := randomGraph(r, 25)
		truth := execute(r, g)
		g.Blocks = truth
		for b, got := range Infer(g).Blocks {
			if truth[b] > 0 && (got < truth[b] || got > truth[b]+int64(len(truth))) {
				t.Fatalf("graph %v: block %d has %d", g, b, got)
			}
		}
	}
}

func addNoise(r *rand.Rand, g Graph, limit int64) {
	for b := range g.Blocks {
		g.Blocks[b] = r.Int64N(limit) * (r.Int64N(3) / 2)
	}
	for i := range g.Edges {
		g.Edges[i].Unlikely = r.IntN(10) == 0
	}
}

func TestNoisyCountsConserve(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for round := range 3000 {
		g := randomGraph(r, 30)
		addNoise(r, g, []int64{3, 1000, math.MaxInt64}[round%3])
		got := Infer(g)
		check(t, g, got)
		if again := Infer(g); !slices.Equal(got.Edges, again.Edges) {
			t.Fatalf("graph %v gives %v, then %v", g, got, again)
		}
	}
}

// A circulation costs least if and only if no cycle of moves has negative cost.
func TestLeastCost(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 500 {
		g := randomGraph(r, 20)
		addNoise(r, g, 1000)
		n := newNetwork(g)
		n.reconcile()
		n.spread()
		distance := make([]int64, len(n.out))
		for round, improved := 0, true; improved; round++ { // Bellman-Ford
			if improved = false; round > len(n.out) {
				t.Fatalf("graph %v has a cheaper flow", g)
			}
			for _, v := range n.order {
				for _, i := range n.out[v] {
					for _, m := range []move{move(i), ^move(i)} {
						from, to := n.span(m)
						if room, cost := n.residual(m); room > 0 && distance[from]+cost < distance[to] {
							distance[to], improved = distance[from]+cost, true
						}
					}
				}
			}
		}
	}
}

func TestSweepConserves(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 500 {
		g := randomGraph(r, 30)
		addNoise(r, g, 1000)
		n := newNetwork(g)
		for i := range n.arcs {
			n.arcs[i].flow = n.arcs[i].want
		}
		(&reconciler{network: n, excess: n.excess()}).sweep()
		if slices.ContainsFunc(n.excess(), func(x int64) bool { return x != 0 }) ||
			slices.ContainsFunc(n.arcs, func(a arc) bool { return a.flow < a.want }) {
			t.Fatalf("graph %v is left with %+v", g, n.arcs)
		}
	}
}

var shapes = []string{"diamonds", "loops", "switch", "tangle"}

// large returns a graph of the given shape with samples in a tenth of its blocks.
func large(shape string, blocks int) Graph {
	r := rand.New(rand.NewPCG(5, 5))
	g := Graph{Blocks: make([]int64, blocks)}
	link := func(from int, to ...int) {
		for _, b := range to {
			g.Edges = append(g.Edges, Edge{From: from, To: min(max(b, 0), blocks-1)})
		}
	}
	for b := range blocks - 1 {
		switch {
		case shape == "switch" && b > 1:
			link(1, b)
			link(b, 1)
		case shape == "switch":
			link(b, 1+b*blocks)
		case shape == "tangle":
			link(b, b+1, b+r.IntN(200)-100)
		case b%3 == 0:
			link(b, b+1, b+2)
		case shape == "loops" && b%3 == 1:
			link(b, b-1)
		default:
			link(b, b+3-b%3)
		}
		if samples := 1 + r.Int64N(100); r.IntN(10) == 0 {
			g.Blocks[b] = samples
		}
	}
	return g
}

func TestLarge(t *testing.T) {
	for _, shape := range shapes {
		g := large(shape, 20_000)
		r := Infer(g)
		check(t, g, r)
		// No count need exceed the largest sample by much, save the switch's
		// own. The tangle runs out of steps, yet must not add up its samples.
		limit := int64(300)
		if shape == "tangle" {
			limit = 10_000
		}
		if peak := slices.Max(r.Blocks[2:]); peak > limit {
			t.Errorf("%s: a count rose to %d from samples of at most 100", shape, peak)
		}
	}
}

func BenchmarkInfer(b *testing.B) {
	for _, shape := range shapes {
		for _, blocks := range []int{20, 2_000, 20_000} {
			b.Run(fmt.Sprintf("shape=%s/blocks=%d", shape, blocks), func(b *testing.B) {
				g := large(shape, blocks)
				for b.Loop() {
					Infer(g)
				}
			})
		}
	}
}
