package oracle

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/compiler/shape"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/oldcode"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Verdict says what became of one name or call.
type Verdict string

// The verdicts.
const (
	Right  Verdict = "right"  // it is claimed with confidence, and the toolchain agrees
	Wrong  Verdict = "wrong"  // it is claimed with confidence, and the toolchain differs
	Unsure Verdict = "unsure" // it is called guessed or unchecked, or is not claimed at all
	Lost   Verdict = "lost"   // it is parked, although the toolchain has it
)

// A Tally holds the verdict on each name or call, by its description.
type Tally map[string]Verdict

// With returns the sorted descriptions that have a verdict.
func (t Tally) With(v Verdict) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(text string) bool { return t[text] != v })
}

// Precision returns the share of the confident claims that are right.
func (t Tally) Precision() float64 {
	right := len(t.With(Right))
	return float64(right) / float64(right+len(t.With(Wrong)))
}

// JudgeFrames carries a profile to the very code that it was made from, by the
// model alone, and judges each call and each leaf by whether it comes out the same.
func JudgeFrames(ctx context.Context, code *today.Code, p *profile.Profile) (Tally, error) {
	set, err := carry.All(ctx, []input.Build{{Build: recording.Open(p, nil)[0]}}, carry.Config{
		Config: oldcode.Config{Today: code, Old: oldcode.None, ModelOnly: true, Progress: func(string) {}},
		Memory: settings.Memory{Settings: settings.Default()},
	})
	if err != nil {
		return nil, err
	}
	defer set.Close()
	tally := Tally{}
	for stack := range set.Builds[0].Stacks() {
		for i := range stack.Placed {
			tally.addFrame(stack, i)
		}
	}
	return tally, nil
}

// addFrame judges the call that a placed frame makes, or for the leaf its name.
func (t Tally) addFrame(stack carry.Stack, i int) {
	placed := stack.Placed[i]
	recorded := stack.Recorded[placed.From]
	was, is := recorded.Name, placed.Name
	if placed.From+1 < len(stack.Recorded) {
		was = fmt.Sprintf("%s %+d %s", was, recorded.Line-recorded.Func.Start, stack.Recorded[placed.From+1].Name)
		is = fmt.Sprintf("%s %+d %s", is, placed.Offset, stack.Placed[i+1].Name)
	}
	switch {
	case placed.Quality == match.Unmatched:
		t[was+" is parked"] = Lost
	case placed.Quality == match.Guessed || placed.Quality == match.Unchecked:
		t[was+" is "+placed.Quality.String()+" as "+is] = Unsure
	case was != is:
		t[was+" became "+is] = Wrong
	default:
		t[was] = Right
	}
}

// JudgeSites judges every call by name in the model of the functions that the
// compiler has listed. Those are the places that a refresh can move weight to.
func JudgeSites(ctx context.Context, code *today.Code, sites Sites) Tally {
	instances := map[*ssacfg.Func]map[string][]string{} // the type arguments of each, by its link name
	for caller := range sites {
		name := linkname.Parse(caller)
		f := code.Program().Func(name.Key())
		// The compiler also lists a wrapper for each instantiation, which has types in place of shapes.
		if f == nil || f.Name != name.Key() || (f.Generic && !strings.Contains(caller, "go.shape.")) {
			continue
		}
		if instances[f] == nil {
			instances[f] = map[string][]string{}
		}
		instances[f][caller] = name.TypeArgs()
	}
	code.Model(ctx, slices.Collect(maps.Keys(instances)))
	tally := Tally{}
	for declared, all := range instances {
		for _, typeArgs := range all {
			for f := range declared.All() {
				tally.addSites(code.Program(), f, typeArgs, sites)
			}
		}
	}
	return tally
}

func (t Tally) addSites(program *ssacfg.Program, f *ssacfg.Func, typeArgs []string, sites Sites) {
	caller := linkname.Instantiate(f.Name, typeArgs, f.MethodTypeParams)
	for _, l := range f.Lines {
		for _, s := range l.Sites {
			if s.Kind != ssacfg.Static || s.Deferred {
				continue
			}
			callee := s.Callee
			g := program.Func(callee)
			calleeArgs := shape.Fill(s.TypeArgs, typeArgs)
			if g != nil {
				callee = linkname.Instantiate(callee, calleeArgs, g.MethodTypeParams)
			}
			text := fmt.Sprintf("%s %+d %s", caller, l.Offset, callee)
			switch {
			case callee == "runtime.getg" || strings.HasPrefix(callee, "internal/runtime/sys.GetCaller"): // The compiler replaces these before it looks at a profile.
			case f.NumberUnsure || (g != nil && g.Generic && calleeArgs == nil):
				t[text] = Unsure
			case sites.Lists(caller, f.Start+l.Offset, callee):
				t[text] = Right
			default:
				t[text] = Wrong
			}
		}
	}
}
