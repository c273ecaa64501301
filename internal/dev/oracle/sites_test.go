package oracle

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
)

// sitesFlag makes the compiler list its calls, if it has a profile.
const sitesFlag = "-d=pgodebug=3"

// A Site is a call as the compiler looks it up in a profile.
type Site struct {
	Line int

	// Callee is empty for a call through an interface or a func value. For any other,
	// the compiler prints the link name that sorts first among the callees of the line.
	Callee string
}

// Sites holds the calls of each function, by its link name.
type Sites map[string][]Site

var (
	position = regexp.MustCompile(`^(.*?):(\d+)`)
	wrapper  = regexp.MustCompile(`(` + regexp.QuoteMeta(compiler.DeferWrapper) + `|` + regexp.QuoteMeta(compiler.GoWrapper) + `)\d+$`)
)

// parseSites reads the output of a build with sitesFlag. The call in a go or
// defer statement counts as one of the function that has the statement.
func parseSites(output string) Sites {
	sites := Sites{}
	for line := range strings.Lines(output) {
		var call struct {
			Pos, Caller, Hottest string
			Direct               bool
		}
		if !strings.HasPrefix(line, `{"Pkg":`) || json.Unmarshal([]byte(line), &call) != nil {
			continue
		}
		at := position.FindStringSubmatch(call.Pos)
		if at == nil {
			continue
		}
		var s Site
		s.Line, _ = strconv.Atoi(at[2]) // The pattern admits only digits.
		if call.Direct {
			s.Callee = call.Hottest
		}
		caller := wrapper.ReplaceAllString(call.Caller, "")
		sites[caller] = append(sites[caller], s)
	}
	return sites
}

// Lists reports whether the compiler lists a direct call of callee on a line. Where it
// has several calls but names only the first, any later name is given the benefit of the doubt.
func (sites Sites) Lists(caller string, line int, callee string) bool {
	direct := slices.DeleteFunc(slices.Clone(sites[caller]), func(s Site) bool { return s.Line != line || s.Callee == "" })
	return slices.ContainsFunc(direct, func(s Site) bool { return s.Callee == callee || (len(direct) > 1 && s.Callee < callee) })
}
