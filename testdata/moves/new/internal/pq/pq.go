// Package pq is a priority queue.
package pq

// A Heap yields the value with the least priority first.
type Heap[T any] struct {
	values     []T
	priorities []int
}

func (h *Heap[T]) Len() int { return len(h.values) }

func (h *Heap[T]) Push(v T, priority int) {
	h.values, h.priorities = append(h.values, v), append(h.priorities, priority)
	h.up(len(h.values) - 1)
}

func (h *Heap[T]) Pop() T {
	v, last := h.values[0], len(h.values)-1
	h.swap(0, last)
	h.values, h.priorities = h.values[:last], h.priorities[:last]
	h.down(0)
	return v
}

func (h *Heap[T]) up(i int) {
	for i > 0 && h.less(i, (i-1)/2) {
		h.swap(i, (i-1)/2)
		i = (i - 1) / 2
	}
}

func (h *Heap[T]) down(i int) {
	for child := 2*i + 1; child < len(h.values); i, child = child, 2*child+1 {
		if child+1 < len(h.values) && h.less(child+1, child) {
			child++
		}
		if !h.less(child, i) {
			return
		}
		h.swap(i, child)
	}
}

func (h *Heap[T]) less(i, j int) bool { return h.priorities[i] < h.priorities[j] }

func (h *Heap[T]) swap(i, j int) {
	h.values[i], h.values[j] = h.values[j], h.values[i]
	h.priorities[i], h.priorities[j] = h.priorities[j], h.priorities[i]
}
