package edges

import "fmt"

// Text returns the edges as "go tool preprofile" prints them, which the compiler's
// flag -pgoprofile takes. Each name is written as rename gives it. The compiler
// keeps the order of the text, so new names do not change which edges are hot.
func (w Weights) Text(rename func(string) string) []byte {
	var order []Edge
	renamed := Weights{}
	for _, e := range w.Sorted() {
		to := Edge{Caller: rename(e.Caller), Offset: e.Offset, Callee: rename(e.Callee)}
		if _, seen := renamed[to]; !seen {
			order = append(order, to)
		}
		renamed[to] += w[e]
	}
	text := []byte("GO PREPROFILE V1\n")
	for _, e := range order {
		text = fmt.Appendf(text, "%s\n%s\n%d %d\n", e.Caller, e.Callee, e.Offset, renamed[e])
	}
	return text
}
