package today

import (
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// Confirming wraps a carry so that today's executable has the last word on
// names. A name that it lacks is corrected if only one can be meant, and
// otherwise the calls from and to it are parked.
func (c *Code) Confirming(carry func([]match.Frame) []match.Placed) func([]match.Frame) []match.Placed {
	type verdict struct {
		name string
		ok   bool
	}
	verdicts := map[string]verdict{}
	return func(stack []match.Frame) []match.Placed {
		placed := carry(stack)
		for i := range placed {
			p := &placed[i]
			if p.Func == nil && linkname.Package(p.Name) == "" && c.Binary.Instances(p.Name) == nil && !strings.HasSuffix(stack[p.From].Func.File, ".s") {
				continue // C, or a name that was broken on purpose
			}
			v, known := verdicts[p.Name]
			if !known {
				v.name, v.ok = c.confirm(p.Name, p.Func)
				verdicts[p.Name] = v
			}
			if v.ok && v.name == p.Name {
				continue
			}
			worst := match.Unmatched
			if v.ok {
				worst, p.Name = match.Adjusted, v.name
			}
			if p.Func != nil && i+1 < len(placed) {
				p.Quality = min(p.Quality, worst)
			}
			if i > 0 && placed[i-1].Quality != match.Unchecked {
				placed[i-1].Quality = min(placed[i-1].Quality, worst)
			}
		}
		return placed
	}
}

// confirm returns the executable's name for the function that is to be written
// as name, and false if it has no such function or several that could be meant.
func (c *Code) confirm(name string, f *ssacfg.Func) (string, bool) {
	if c.Binary.Has(name) {
		return name, true
	}
	if f == nil {
		return name, false
	}
	instances := c.Binary.Instances(f.Name)
	if f.Symbol != "" && instances == nil {
		instances = c.Binary.Instances(f.Symbol)
	}
	if want := linkname.Parse(name); len(instances) > 1 && f.Parent != nil {
		// Of a closure's copies, one in the same host is meant. Nothing tells those apart.
		instances = slices.DeleteFunc(slices.Clone(instances), func(other string) bool {
			n := linkname.Parse(other)
			return n.Package != want.Package || n.Parts[0].Ident != want.Parts[0].Ident || !slices.Equal(n.TypeArgs(), want.TypeArgs())
		})
	}
	if len(instances) != 1 {
		return name, false
	}
	return instances[0], true
}
