package bridge

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// describeFunctions returns [Report.Functions].
func describeFunctions(ctx context.Context, carried carry.Set) []Function {
	moduleOf := carried.Modules()
	var list []Function
	for _, c := range carried.Builds {
		d := newDescriber(ctx, carried.Today, c)
		for _, f := range c.Samples.Funcs {
			fn := d.function(f)
			fn.Module = moduleOf(f.Name)
			list = append(list, fn)
		}
	}
	slices.SortStableFunc(list, func(a, b Function) int {
		return cmp.Or(cmp.Compare(b.Weight.Checked(), a.Weight.Checked()), cmp.Compare(b.Samples, a.Samples))
	})
	return list
}

// inferredCalls returns [Report.InferredCalls].
func inferredCalls(p *profile.Profile) []InferredCall {
	var list []InferredCall
	for _, c := range recording.Calls(p) {
		if c.Inferred != "" && c.Withheld == "" {
			list = append(list, InferredCall{Site(c.Edge), c.Inferred == recording.Nested, c.Weight})
		}
	}
	return list
}

// A describer describes the functions of one recording.
type describer struct {
	*carry.Carried
	code   *today.Code
	tally  tally
	bodies map[*ssacfg.Func]*ssacfg.Func // of the settled functions, which were matched without them
}

func newDescriber(ctx context.Context, code *today.Code, c *carry.Carried) describer {
	var settled []*ssacfg.Func
	for _, f := range c.Samples.Funcs {
		if f.Settled != nil {
			settled = append(settled, f.Settled)
		}
	}
	return describer{c, code, newTally(c), code.Bodies(ctx, settled)}
}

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
		Samples:  d.tally.samples[f],
		Calls:    d.tally.callsOf(f),
	}
	var by recording.ByQuality
	for _, c := range fn.Calls {
		by[c.Quality] += c.Weight
	}
	fn.Weight = weights(by)

	old, now := cmp.Or(f.Old, d.bodies[f.Settled]), cmp.Or(d.bodies[m.Func], m.Func)
	forward, back := d.Matches.Blocks(f), map[*ssacfg.Block]*ssacfg.Block{}
	if old != nil && old == now {
		forward = map[*ssacfg.Block]*ssacfg.Block{}
		for _, b := range old.Blocks {
			forward[b] = b
		}
	}
	if old != nil {
		fn.Old = d.version(old, d.tally.oldLines[f], forward)
		fn.Old.Machine = disassembly(d.OldBinary, old, d.tally.addresses)
		// Of several old blocks with one counterpart, the first is shown.
		for _, b := range slices.Backward(old.Blocks) {
			back[forward[b]] = b
		}
	}
	if now != nil && !now.External {
		fn.New = d.version(now, d.tally.newLines[m.Func], back)
		fn.New.Machine = disassembly(d.code.Binary, now, nil)
	}
	return fn
}

func candidate(c match.Candidate) *Candidate {
	if c.Func == nil {
		return nil
	}
	return &Candidate{Name: c.Func.Name, Score: c.Score, Body: c.Body, Near: c.Name, Graph: c.Graph}
}

// version describes one version of a function, given its samples by offset and
// the counterparts of its blocks in the other version.
func (d describer) version(f *ssacfg.Func, samples map[int]int64, counterparts map[*ssacfg.Block]*ssacfg.Block) *Code {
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
	for _, offset := range slices.Sorted(maps.Keys(samples)) {
		code.Lines = append(code.Lines, Line{offset, samples[offset]})
		if block := blocks[f.BlockAt(offset)]; block != nil {
			block.Samples += samples[offset]
		}
	}
	return code
}

// disassembly lists a function's machine code, with the samples at each address.
// It returns nil if there is no executable, or that lacks the function.
func disassembly(b *machine.Binary, f *ssacfg.Func, samples map[uint64]int64) []MachineBlock {
	if b == nil {
		return nil
	}
	listing, _ := b.Disassemble(f.Name)
	var blocks []MachineBlock
	for _, listed := range listing.Blocks {
		block := MachineBlock{Label: listed.Label, Succs: listed.Succs}
		for _, inst := range listed.Insts {
			block.Instructions = append(block.Instructions, Instruction{Address: inst.Addr, Text: inst.Text, Offset: inst.Offset, Samples: samples[inst.Addr]})
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// withheldCalls returns [Report.Withheld].
func withheldCalls(p *profile.Profile) []Withheld {
	var list []Withheld
	for _, c := range recording.Calls(p) {
		if c.Withheld != "" && c.Hot && !c.Parked && c.Inferred == "" {
			list = append(list, Withheld{Site(c.Edge), WithheldReason(c.Withheld), c.Weight})
		}
	}
	slices.SortStableFunc(list, func(a, b Withheld) int { return cmp.Compare(b.Weight, a.Weight) })
	return list
}
