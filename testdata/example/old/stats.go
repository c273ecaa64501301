package main

import "cmp"

// Stats sums up a log.
type Stats struct {
	Requests, Bytes, Slowest int
	Pages, Clients           [64]int
	Digest                   byte
}

func analyze(lines []string, filters []Filter) *Stats {
	s, e := new(Stats), new(Entry)
	slowest := make([]int, 0, 16)
	for _, line := range lines {
		s.Digest ^= checksum(line)
		if !parseLine(line, e) || skipped(e, filters) {
			continue
		}
		s.Requests++
		s.Bytes += e.Bytes
		s.Pages[bucket(e.Path)]++
		s.Clients[bucket(e.Client)]++
		slowest = keepTop(slowest, e.Millis, func(a, b int) bool {
			return rank(a) > rank(b)
		})
	}
	s.Slowest = slowest[0]
	return s
}

// bucket hashes a name, without its case and its query.
func bucket(name string) uint32 {
	h := uint32(2166136261)
	for i := 0; i < len(name) && name[i] != '?'; i++ {
		h = (h ^ uint32(lower(name[i]))) * 16777619
	}
	return h % 64
}

// rank rounds a time to two digits.
func rank(millis int) int {
	scale := 1
	for ; millis >= 100; millis /= 10 {
		scale *= 10
	}
	return millis * scale
}

// keepTop inserts v into the sorted top, which never outgrows its capacity.
func keepTop[T cmp.Ordered](top []T, v T, before func(a, b T) bool) []T {
	at := 0
	for at < len(top) && !before(v, top[at]) {
		at++
	}
	if at == cap(top) {
		return top
	}
	top = top[:min(len(top)+1, cap(top))]
	copy(top[at+1:], top[at:])
	top[at] = v
	return top
}
