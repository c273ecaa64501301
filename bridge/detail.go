package bridge

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// describeFunctions fills in Report.Functions.
func (r *refresh) describeFunctions() {
	moved := r.movedPackages()
	for _, part := range r.parts {
		tally := part.Tally(part.carry)
		calls := part.calls()
		addresses := part.addresses()
		for _, s := range part.Funcs {
			m := part.result.Match(s)
			fn := Function{
				Name: s.Name, Module: r.moduleOf(s.Name, moved), Source: SourceKind(part.side.Sources[s].Kind),
				Quality: m.Quality, Reason: m.Reason, Match: candidate(m.Candidate), RunnerUp: candidate(m.RunnerUp),
				Samples: tally.Samples[s], Calls: calls[s],
			}
			var by recording.ByQuality
			for _, c := range fn.Calls {
				by[c.Quality] += c.Weight
			}
			fn.Weight = weights(by)
			pairs, back := part.result.Blocks(s), map[*ssacfg.Block]*ssacfg.Block{}
			if s.Old != nil {
				fn.Old = r.code(s.Old, tally.Old[s], pairs)
				fn.Old.Machine = disassembly(part.binary, s.Old, addresses)
				for _, b := range slices.Backward(s.Old.Blocks) {
					back[pairs[b]] = b
				}
			}
			if m.Func != nil && !m.Func.External {
				fn.New = r.code(m.Func, tally.New[m.Func], back)
				fn.New.Machine = disassembly(r.today.Binary, m.Func, nil)
			}
			r.report.Functions = append(r.report.Functions, fn)
		}
	}
	slices.SortStableFunc(r.report.Functions, func(a, b Function) int {
		return cmp.Or(cmp.Compare(b.Weight.Checked(), a.Weight.Checked()), cmp.Compare(b.Samples, a.Samples))
	})
}

func candidate(c match.Candidate) *Candidate {
	if c.Func == nil {
		return nil
	}
	return &Candidate{Name: c.Func.Name, Score: c.Score, Body: c.Body, Near: c.Name, Graph: c.Graph}
}

func (r *refresh) code(f *ssacfg.Func, samples map[int]int64, counterparts map[*ssacfg.Block]*ssacfg.Block) *Code {
	code := &Code{File: f.File, Start: f.Start, Blocks: make([]Block, len(f.Blocks))}
	if r.today.Loader != nil {
		code.Text = r.today.Loader.Text(f)
	}
	blocks := make(map[*ssacfg.Block]*Block, len(f.Blocks))
	for i, b := range f.Blocks {
		block := &code.Blocks[i]
		blocks[b], block.Label = block, b.Label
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

// calls lists each function's sampled calls with the places that they went to.
func (p *part) calls() map[*match.Sampled][]Call {
	type recorded struct {
		caller *match.Sampled
		offset int
		callee string
	}
	found := map[recorded][]*Call{}
	var path []Site
	seen := map[*Call]bool{}
	for stack, placed := range p.Carried(p.carry) {
		read := p.Read(stack)
		clear(seen)
		for k := 0; k+1 < len(placed); {
			first, from := placed[k], stack.Frames[placed[k].From]
			quality := first.Quality
			for path = path[:0]; k+1 < len(placed) && placed[k].From == first.From; k++ {
				if quality = min(quality, placed[k].Quality); !placed[k].Folded && quality != match.Unmatched {
					path = append(path, Site{placed[k].Name, placed[k].Offset, placed[k+1].Name})
				}
			}
			if first.Folded {
				quality = match.Adjusted
			}
			key := recorded{from.Func, from.Line - from.Func.Start, stack.Frames[first.From+1].Name}
			i := slices.IndexFunc(found[key], func(c *Call) bool { return c.Quality == quality && slices.Equal(c.Path, path) })
			if i < 0 {
				i = len(found[key])
				found[key] = append(found[key], &Call{Offset: key.offset, Callee: key.callee, Quality: quality, Path: slices.Clone(path), Inlined: first.Folded})
			}
			call := found[key][i]
			if !seen[call] {
				seen[call], call.Samples = true, call.Samples+stack.Weight
			}
			if slices.Contains(read, first.From) {
				call.Weight += stack.Weight
			}
		}
	}
	calls := map[*match.Sampled][]Call{}
	for key, list := range found {
		for _, c := range list {
			calls[key.caller] = append(calls[key.caller], *c)
		}
	}
	for _, list := range calls {
		slices.SortStableFunc(list, func(a, b Call) int { return cmp.Or(a.Offset-b.Offset, cmp.Compare(a.Callee, b.Callee)) })
	}
	return calls
}

// addresses returns the samples at each instruction of the profiled executable.
func (p *part) addresses() map[uint64]int64 {
	if p.binary == nil {
		return nil
	}
	samples, seen := map[uint64]int64{}, map[uint64]bool{}
	for stack := range p.Stacks() {
		clear(seen)
		for _, loc := range stack.Sample.Location {
			if at, ok := p.binary.Locate(loc.Mapping, loc.Address); ok && !seen[at.Addr] {
				seen[at.Addr] = true
				samples[at.Addr] += stack.Weight
			}
		}
	}
	return samples
}

func disassembly(b *machine.Binary, f *ssacfg.Func, samples map[uint64]int64) (blocks []MachineBlock) {
	if b == nil {
		return nil
	}
	listing, _ := b.Disassemble(f.Name) // empty if it is not there
	for _, listed := range listing.Blocks {
		block := MachineBlock{Label: listed.Label, Succs: listed.Succs}
		for _, inst := range listed.Insts {
			block.Instructions = append(block.Instructions, Instruction{Address: inst.Addr, Text: inst.Text, Offset: inst.Offset, Samples: samples[inst.Addr]})
		}
		blocks = append(blocks, block)
	}
	return blocks
}
