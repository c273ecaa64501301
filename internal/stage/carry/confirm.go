package carry

import (
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A confirmer checks placed frames against the names in today's executable.
type confirmer struct {
	executable *machine.Binary
	names      map[string]string // from a placed name to the executable's, or to "" if it has none
}

// confirm corrects each name that the executable lacks, if only one of its names
// can be meant. Otherwise the calls from and to that function become unmatched.
func (c *confirmer) confirm(recorded []match.Frame, placed []match.Placed) {
	for i := range placed {
		p := &placed[i]
		if c.notGo(*p, recorded[p.From]) {
			continue
		}
		name, known := c.names[p.Name]
		if !known {
			name = c.lookup(p.Name, p.Func)
			c.names[p.Name] = name
		}
		if name == p.Name {
			continue
		}
		ceiling := match.Unmatched
		if name != "" {
			ceiling, p.Name = match.Adjusted, name
		}
		if p.Func != nil && i+1 < len(placed) {
			p.Quality = min(p.Quality, ceiling)
		}
		if i > 0 && placed[i-1].Quality != match.Unchecked {
			placed[i-1].Quality = min(placed[i-1].Quality, ceiling)
		}
	}
}

// notGo reports whether a frame is in code of another language, such as C.
func (c *confirmer) notGo(p match.Placed, recorded match.Frame) bool {
	assembly := strings.HasSuffix(recorded.Func.File, ".s")
	return p.Func == nil && !assembly && linkname.Package(p.Name) == "" && c.executable.Instances(p.Name) == nil
}

// lookup returns the executable's name for the function f that is to be written
// as name. It returns "" if there is no such function, or several could be meant.
func (c *confirmer) lookup(name string, f *ssacfg.Func) string {
	if c.executable.Has(name) {
		return name
	}
	if f == nil {
		return ""
	}
	instances := c.executable.Instances(f.Name)
	if instances == nil && f.Symbol != "" {
		instances = c.executable.Instances(f.Symbol)
	}
	if len(instances) > 1 && f.Parent != nil {
		// Inlining has copied the closure into several functions. The copy that is meant
		// starts with the same function as the wanted name, and has the same type arguments.
		want := linkname.Parse(name)
		instances = slices.DeleteFunc(slices.Clone(instances), func(other string) bool {
			n := linkname.Parse(other)
			return n.Package != want.Package || n.Parts[0].Ident != want.Parts[0].Ident || !slices.Equal(n.TypeArgs(), want.TypeArgs())
		})
	}
	if len(instances) != 1 {
		return ""
	}
	return instances[0]
}
