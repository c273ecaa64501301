package app

import "unicode/utf8"

func Run(s Sizer, f func(rune) int) {
	big(1)
	s.Size()
	f(utf8.MaxRune)
	generic(struct{ A int }{})
	recursive(small())
	big(2)
}

type Sizer interface{ Size() int }

type box struct{ n int }

func (b *box) Size() int { return b.n }

//go:noinline
func sink() {}

func small() int { return 1 }

func big(int) { sink(); sink() }

func generic[T any](T) { sink(); sink() }

func recursive(n int) {
	if sink(); n > 0 {
		recursive(n - 1)
	}
}
