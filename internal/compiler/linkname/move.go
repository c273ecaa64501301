package linkname

import "strings"

// Move returns a link name as it is spelled once the package with one import path has
// another. That goes for the function's own package and for those in its type arguments.
func Move(name, from, to string) string {
	old := Escape(from) + "."
	var moved strings.Builder
	for done := 0; ; {
		i := strings.Index(name[done:], old)
		if i < 0 {
			return moved.String() + name[done:]
		}
		i += done
		moved.WriteString(name[done:i])
		if startsPath(name[:i]) {
			moved.WriteString(Escape(to) + ".")
		} else {
			moved.WriteString(old)
		}
		done = i + len(old)
	}
}

// startsPath reports whether an import path can begin after the given start of a link name.
func startsPath(before string) bool {
	if before == "" || strings.HasSuffix(before, "go.shape.") || strings.HasSuffix(before, "...") {
		return true
	}
	inTypeArgs := strings.Count(before, "[") > strings.Count(before, "]")
	return inTypeArgs && strings.ContainsAny(before[len(before)-1:], " *[](,")
}
