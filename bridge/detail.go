package bridge

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// describeFunctions returns [Report.Functions]. The selection may be nil.
func describeFunctions(ctx context.Context, carried carry.Set, selection func([]Function) []Function) []Function {
	moduleOf := carried.Modules()
	var list []Function
	for _, c := range carried.Builds {
		d := describer{c, carried.Today, newTally(c)}
		var funcs []Function
		sampled := map[string]*match.Sampled{}
		for _, f := range c.Samples.Funcs {
			fn := d.function(f)
			fn.Module, sampled[f.Name] = moduleOf(f.Name), f
			funcs = append(funcs, fn)
		}
		if selection != nil {
			funcs = selection(funcs)
		}
		var settled []*ssacfg.Func // They were matched without their bodies.
		for _, fn := range funcs {
			if f := sampled[fn.Name].Settled; f != nil {
				settled = append(settled, f)
			}
		}
		bodies := carried.Today.Bodies(ctx, settled)
		for i, fn := range funcs {
			funcs[i].Old, funcs[i].New = d.versions(sampled[fn.Name], bodies)
		}
		list = append(list, funcs...)
	}
	slices.SortStableFunc(list, func(a, b Function) int {
		return cmp.Or(cmp.Compare(b.Weight.Checked(), a.Weight.Checked()), cmp.Compare(b.Samples, a.Samples))
	})
	return list
}

// inferredCalls returns [Report.InferredCalls].
func inferredCalls(calls []recording.Call) []InferredCall {
	var list []InferredCall
	for _, c := range calls {
		if c.Inferred != "" && c.Withheld == "" {
			list = append(list, InferredCall{Site(c.Edge), c.Inferred == recording.Nested, c.Weight})
		}
	}
	return list
}

// A describer describes the functions of one build.
type describer struct {
	*carry.Carried
	code  *today.Code
	tally tally
}

// function describes a function without its code.
func (d describer) function(f *match.Sampled) Function {
	m := d.Matches.Match(f)
	fn := Function{
		Name:     f.Name,
		Source:   SourceKind(d.Old.Sources[f].Kind),
		Quality:  m.Quality,
		Reason:   m.Reason,
		Match:    candidate(m.Candidate),
		RunnerUp: candidate(m.RunnerUp),
		TiedWith: candidate(m.TiedWith),
		Rule:     m.Rule,
		Samples:  d.tally.functions[f].samples,
	}
	var by recording.ByQuality
	for _, c := range d.tally.calls[f] {
		fn.Calls = append(fn.Calls, *c)
		by[c.Quality] += c.Weight
	}
	fn.Weight = weights(by)
	if into := d.tally.placedIn[f]; m.Func == nil && into != nil {
		fn.MovedInto = into.Name
	}
	return fn
}

// versions describes a function as it was profiled and as it is today, given the bodies of the settled functions.
func (d describer) versions(f *match.Sampled, bodies map[*ssacfg.Func]*ssacfg.Func) (was, is *Code) {
	matched := cmp.Or(d.Matches.Match(f).Func, d.tally.placedIn[f])
	old, now := cmp.Or(f.Old, bodies[f.Settled]), cmp.Or(bodies[matched], matched)
	forward, back := d.Matches.Blocks(f), map[*ssacfg.Block]*ssacfg.Block{}
	if old != nil && old == now {
		forward = map[*ssacfg.Block]*ssacfg.Block{}
		for _, b := range old.Blocks {
			forward[b] = b
		}
	}
	if old != nil {
		was = d.version(old, d.tally.oldLines[f], forward)
		was.Machine = disassembly(d.OldBinary, old, d.tally.addresses)
		// Of several old blocks with one counterpart, the first is shown.
		for _, b := range slices.Backward(old.Blocks) {
			back[forward[b]] = b
		}
	}
	if now != nil && !now.External {
		is = d.version(now, d.tally.newLines[matched], back)
		is.Machine = disassembly(d.code.Binary, now, nil)
	}
	return was, is
}

func candidate(c match.Candidate) *Candidate {
	if c.Func == nil {
		return nil
	}
	return &Candidate{Name: c.Func.Name, Score: c.Score, Body: c.Body, Near: c.Name, Graph: c.Graph}
}

// version describes one version of a function, given its samples by offset and
// the counterparts of its blocks in the other version.
func (d describer) version(f *ssacfg.Func, lines counter[int], counterparts map[*ssacfg.Block]*ssacfg.Block) *Code {
	code := &Code{File: f.File, Start: f.Start, Blocks: make([]Block, len(f.Blocks))}
	if d.code.Loader != nil {
		code.Text = d.code.Loader.Text(f)
	}
	blocks := make(map[*ssacfg.Block]*Block, len(f.Blocks))
	for i, b := range f.Blocks {
		block := &code.Blocks[i]
		blocks[b] = block
		block.Label = b.Label
		for _, succ := range b.Succs {
			block.Succs = append(block.Succs, succ.Label)
		}
		if other := counterparts[b]; other != nil {
			block.Match = other.Label
		}
	}
	for _, l := range f.Lines {
		if block := blocks[l.Block]; block != nil {
			block.Offsets = append(block.Offsets, l.Offset)
		}
	}
	for _, offset := range slices.Sorted(maps.Keys(lines)) {
		code.Lines = append(code.Lines, Line{offset, lines[offset].samples})
		if block := blocks[f.BlockAt(offset)]; block != nil {
			block.Samples += lines[offset].samples
		}
	}
	return code
}

// disassembly lists a function's machine code, with the samples at each address.
// It returns nil if there is no executable, or that lacks the function.
func disassembly(b *machine.Binary, f *ssacfg.Func, addresses counter[uint64]) []MachineBlock {
	if b == nil {
		return nil
	}
	listing, _ := b.Disassemble(f.Name)
	var blocks []MachineBlock
	for _, listed := range listing.Blocks {
		block := MachineBlock{Label: listed.Label, Succs: listed.Succs}
		for _, inst := range listed.Insts {
			block.Instructions = append(block.Instructions, Instruction{Address: inst.Addr, Text: inst.Text, Offset: inst.Offset, Samples: addresses[inst.Addr].samples})
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// withheldCalls returns [Report.Withheld].
func withheldCalls(calls []recording.Call) []Withheld {
	var list []Withheld
	for _, c := range calls {
		if c.Withheld != "" && c.Hot && !c.Parked && c.Inferred == "" {
			list = append(list, Withheld{Site(c.Edge), c.Withheld, c.Weight})
		}
	}
	slices.SortStableFunc(list, func(a, b Withheld) int { return cmp.Compare(b.Weight, a.Weight) })
	return list
}
