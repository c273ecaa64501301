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
		n, err := strconv.ParseInt(field, 10, 64)
		g.Blocks = append(g.Blocks, Count{n, err == nil})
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
		if r.Edges[i] < 0 || r.Edges[i] == 0 && reachable[e.From] && e.Count.Known && e.Count.N > 0 {
			fail("edge %d is too low", i)
		}
		in[e.To].Add(&in[e.To], big.NewInt(r.Edges[i]))
		out[e.From].Add(&out[e.From], big.NewInt(r.Edges[i]))
	}
	for b, n := range r.Blocks {
		inflow, outflow := in[b].Cmp(big.NewInt(n)), out[b].Cmp(big.NewInt(n))
		switch {
		case n == 0 && reachable[b] && g.Blocks[b].Known && g.Blocks[b].N > 0:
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
	const limit = "9223372036854775807"
	for _, test := range []struct{ name, blocks, edges, want string }{
		{"one block", "7", "", "7"},
		{"no evidence", "? ? ? ?", loop, "0 0 0 0"},
		{"conservation", "100 30 ? ?", diamond, "100 30 70 100"},
		{"raised, not lowered", "3 50 0 8", "0>1 1>2 2>3", "50 50 50 50"},
		{"seen arm raised first", "100 0 5 ?", diamond, "100 0 100 100"},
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
		{"hot loop, cold entry", "0 500 500 0", loop, "1 501 500 1"},
		{"loop without evidence", "10 ? ? ?", loop, "10 20 10 10"},
		{"nested loops", "10 ? ? ? ? ?", "0>1 1>2 2>3 3>2 2>4 4>1 1>5", "10 20 20 10 10 10"},
		{"branch in a hot loop", "1 101 ? ? ? ? ?", "0>1 1>2 2>3 2>4 3>5 4>5 5>1 1>6", "1 101 100 50 50 100 1"},
		{"break", "8 ? ? ? ? ?", "0>1 1>2 1>5 2>3 2>4 3>1 4>5", "8 12 8 4 4 8"},
		{"infinite loop", "? ? 500", "0>1 1>2 2>1", "1 501 500"},
		{"unreachable", "5 9 ?", "0>2 1>2", "5 0 5"},
		{"at the limit", limit + " 1 ? ?", diamond, limit + " 1 9223372036854775806 " + limit},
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
	g := Graph{Blocks: make([]Count, 1+r.IntN(maxBlocks))}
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

// execute counts random runs of g. It returns the blocks where runs can end.
func execute(r *rand.Rand, g Graph) (truth Result, ends []int) {
	n := newNetwork(g)
	for _, i := range n.in[n.root] {
		ends = append(ends, n.arcs[i].from/2)
	}
	for range 1 + r.IntN(20) {
		for v := n.root; ; {
			a := &n.arcs[n.out[v][r.IntN(len(n.out[v]))]]
			a.flow++
			if v = a.to; v == n.root {
				break
			}
		}
	}
	for i, a := range n.arcs[:len(g.Blocks)+len(g.Edges)] {
		if i < len(g.Blocks) {
			truth.Blocks = append(truth.Blocks, a.flow)
		} else {
			truth.Edges = append(truth.Edges, a.flow)
		}
	}
	return truth, ends
}

func TestExactFromEdgesOutsideTree(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 2000 {
		g := randomGraph(r, 25)
		truth, ends := execute(r, g)
		if round%2 == 0 {
			factor := math.MaxInt64 / slices.Max(truth.Blocks)
			for _, counts := range [][]int64{truth.Blocks, truth.Edges} {
				for i := range counts {
					counts[i] *= factor
				}
			}
		}
		// A random spanning tree, with the virtual edges in it.
		set := make([]int, len(g.Blocks))
		for b := range set {
			if !slices.Contains(ends, b) {
				set[b] = b
			}
		}
		for _, i := range r.Perm(len(g.Edges)) {
			e := &g.Edges[i]
			from, to := set[e.From], set[e.To]
			if from == to {
				e.Count = Count{truth.Edges[i], true}
			}
			for b := range set {
				if set[b] == from {
					set[b] = to
				}
			}
		}
		// With block 0 heading an infinite loop, no edge shows the calls.
		if slices.Contains(ends, 0) {
			g.Blocks[0] = Count{truth.Blocks[0], true}
		}
		got := Infer(g)
		if !slices.Equal(got.Blocks, truth.Blocks) || !slices.Equal(got.Edges, truth.Edges) {
			t.Fatalf("graph %v\n got %v\nwant %v", g, got, truth)
		}
	}
}

func addNoise(r *rand.Rand, g Graph, limit int64) {
	for b := range g.Blocks {
		g.Blocks[b] = Count{r.Int64N(limit) * r.Int64N(2), r.IntN(3) == 0}
	}
	for i := range g.Edges {
		g.Edges[i].Count = Count{r.Int64N(limit), r.IntN(10) == 0}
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
	g := Graph{Blocks: make([]Count, blocks)}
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
		g.Blocks[b] = Count{1 + r.Int64N(100), r.IntN(10) == 0}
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
