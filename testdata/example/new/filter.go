package main

// A Filter says which entries to leave out.
type Filter interface {
	Skip(e *Entry) bool
}

type botFilter struct{}

func (botFilter) Skip(e *Entry) bool {
	for i := 0; i+3 <= len(e.Agent); i++ {
		if lower(e.Agent[i]) == 'b' && lower(e.Agent[i+1]) == 'o' && lower(e.Agent[i+2]) == 't' {
			return true
		}
	}
	return false
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

func skipped(e *Entry, filters []Filter) bool {
	if e.Path == "/healthz" {
		return true
	}
	for _, f := range filters {
		if f.Skip(e) {
			return true
		}
	}
	return false
}
