// Sample is the program that the tests read. A comment with "mark" and a name
// gives that name to its line.
package main

import "sync"

var sink int

//go:noinline
func loop(n int) (sum int) {
	for i := range n {
		sum += i * i // mark:loop-body
	}
	return sum // mark:loop-exit
}

//go:noinline
func table(op, x int) int {
	switch op { // mark:switch
	case 0:
		return x + 11
	case 1:
		return x * 13
	case 2:
		return x ^ 17
	case 3:
		return x - 19
	case 4:
		return x << 3
	case 5:
		return x >> 2
	case 6:
		return x | 23
	case 7:
		return x & 29
	}
	return 0
}

//go:noinline
func panics(s []int, i, j int) int {
	if i == j {
		panic("same") // mark:panic
	}
	return s[i] + s[j] // mark:index
}

type node struct {
	next *node
	n    int
}

// The next two differ in a bounds check, a write barrier and a stack check.

//go:noinline
func guarded(p **node, q *node, s *[200]int, i int) int {
	*p = q // mark:barrier
	return s[i]
}

//go:noinline
func bare(p *int, q int, s *[200]int) int {
	*p = q
	return s[1]
}

func inner(n int) int {
	return loop(n) // mark:inner-call
}

func outer(n int) int {
	return inner(n+1) + 1 // mark:outer-call
}

type stepper interface{ step(n int) int }

type value struct{ a, b int }

//go:noinline
func (v value) step(n int) int {
	for i := range n {
		v.a += i ^ v.b
	}
	return v.a
}

//go:noinline
func calls(s stepper, f func(int) int, m map[int]int) int {
	n := outer(300)   // mark:inlined
	n += s.step(300)  // mark:interface
	n += f(300)       // mark:dynamic
	n += m[n&7]       // mark:map
	n += first(n, "") // mark:generic
	return n + first("", n&1)
}

//go:noinline
func first[A, B any](a A, b B) int {
	return second(b, []A{a}) // mark:forward
}

//go:noinline
func second[X, Y any](X, Y) int { return sink }

//go:noinline
func deferring(mu *sync.Mutex) {
	mu.Lock()
	defer loop(200)
	mu.Unlock()
} // mark:deferred

func adder(k int) func(int) int {
	return func(n int) int { // mark:adder
		return loop(n) + k
	}
}

var kept [4]func(int) int

//go:noinline
func closures(k int) {
	kept[0], kept[1] = func(n int) int { return n + k }, func(n int) int { return loop(n) * k }
	kept[2] = adder(k)
	kept[3] = value{k, k}.step
}

//go:noinline
func queued(n int) {
	for range n {
		defer table(1, n)
	}
	go loop(n) // mark:go
} // mark:queued

func pair(k int) {
	kept[0], kept[1] = func(n int) int { return n - k }, func(n int) int { return loop(n) - k } // mark:pair
}

func count(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ { // mark:yield
		}
	}
}

//go:noinline
func ranging(n int) (sum int) {
	pair(n)
	for i := range count(n) {
		sum += loop(i) // mark:range-body
	}
	return sum
}

func work(rounds int) {
	var mu sync.Mutex
	var p *node
	m := map[int]int{1: 2}
	queued(ranging(3))
	closures(rounds)
	for i := range rounds {
		sink += calls(&value{i, 1}, kept[i&3], m) + table(i&7, i) + panics([]int{1, 2}, 0, 1)
		sink += guarded(&p, &node{n: i}, new([200]int), 1) + bare(&sink, i, new([200]int))
		deferring(&mu)
	}
}

var run = func() { work(sink) }

func main() { run() }
