package main

// An Entry is one line of the log.
type Entry struct {
	Client, Path, Agent string
	Bytes, Millis       int
}

func parseLine(line string, e *Entry) bool {
	var size, millis string
	e.Client, line = nextField(line)
	e.Path, line = nextField(line)
	size, line = nextField(line)
	millis, line = nextField(line)
	e.Agent, _ = nextField(line)
	e.Bytes = parseNum(size)
	e.Millis = parseNum(millis)
	return e.Bytes >= 0 && e.Millis >= 0
}

// nextField cuts off the first field, which may be quoted.
func nextField(s string) (field, rest string) {
	for len(s) > 0 && (s[0] == ' ' || s[0] == '\t') {
		s = s[1:]
	}
	quoted := false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case (c == ' ' || c == '\t') && !quoted:
			return s[:i], s[i+1:]
		}
	}
	return s, ""
}

// parseNum returns the value of a decimal number, or -1.
func parseNum(s string) int {
	if s == "" || len(s) > 9 {
		return -1
	}
	n := 0
	for i := 0; i < len(s); i++ {
		if s[i] < '0' || s[i] > '9' {
			return -1
		}
		n = n*10 + int(s[i]-'0')
	}
	return n
}

// checksum folds a line into a byte.
func checksum(line string) (sum byte) {
	for i := 0; i < len(line); i += 4 {
		sum = sum<<1 ^ line[i]
	}
	return sum
}
