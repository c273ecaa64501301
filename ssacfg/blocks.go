package ssacfg

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// addBlocks gives the body the CFG of fn, and ties its lines and calls to it.
func (w *body) addBlocks(fn *ssa.Function) {
	blocks := make([]*Block, len(fn.Blocks))
	for i := range blocks {
		blocks[i] = &Block{}
	}
	most := map[*Line]int{} // how many instructions the line's block has on it
	for i, from := range fn.Blocks {
		b := blocks[i]
		for _, s := range from.Succs {
			b.Succs = append(b.Succs, blocks[s.Index])
		}
		b.Hashes, b.Cold = hashBlock(from), isCold(from)

		var line *Line
		run := 0
		for _, instr := range from.Instrs {
			pos := position(instr)
			if _, phi := instr.(*ssa.Phi); phi { // placed at the variable's declaration
				continue
			}
			if pos.IsValid() && w.file.Base() <= int(pos) && int(pos) <= w.file.Base()+w.file.Size() {
				if l := w.lines[w.offset(pos)]; l != line {
					line, run = l, 0
				}
			}
			if line == nil {
				continue
			}
			run++
			if run >= most[line] {
				most[line], line.Block = run, b
			}
			if call, ok := instr.(ssa.CallInstruction); ok && w.calls[call.Common().Pos()] != nil {
				w.calls[call.Common().Pos()].Block = b
			}
			if callee := compiler.InsertedFor(instr); callee != "" && !slices.ContainsFunc(line.Sites, func(s *Site) bool { return s.Callee == callee }) {
				line.Sites = append(line.Sites, &Site{Offset: line.Offset, Kind: Inserted, Callee: callee, Block: b})
			}
		}
	}
	if len(blocks) > 0 {
		w.fn.Blocks = blocks
		w.lineAt(0).Block = blocks[0]
	}
}

func position(instr ssa.Instruction) token.Pos {
	if next, ok := instr.(*ssa.Next); ok {
		return next.Iter.Pos()
	}
	return instr.Pos()
}

func hashBlock(b *ssa.BasicBlock) (h Hashes) {
	var ops []Hash
	var operands []*ssa.Value
	for _, instr := range b.Instrs {
		switch instr.(type) {
		case *ssa.Jump, *ssa.DebugRef, *ssa.Phi, *ssa.RunDefers, *ssa.ChangeType:
			continue
		}
		op := Hash(0).Add(reflect.TypeOf(instr).Elem().Name())
		if !slices.Contains(ops, op) {
			ops = append(ops, op)
		}
		h.Strict = hashDetail(h.Strict.Mix(uint32(op)), instr)
		operands = instr.Operands(operands[:0])
		for _, v := range operands {
			h.Strict = hashOperand(h.Strict, *v)
		}
	}
	h.Loose = unordered(ops)
	return h
}

// hashDetail adds what an instruction says besides its kind and operands.
func hashDetail(h Hash, instr ssa.Instruction) Hash {
	switch instr := instr.(type) {
	case *ssa.BinOp:
		return h.Add(instr.Op.String())
	case *ssa.UnOp:
		return h.Add(instr.Op.String())
	case *ssa.Field:
		return h.Add(fieldName(instr.X.Type(), instr.Field))
	case *ssa.FieldAddr:
		return h.Add(fieldName(instr.X.Type(), instr.Field))
	case *ssa.Extract:
		return h.Mix(uint32(instr.Index))
	case *ssa.TypeAssert:
		return h.Add(typeName(instr.AssertedType))
	}
	return h
}

func hashOperand(h Hash, v ssa.Value) Hash {
	switch v := v.(type) {
	case *ssa.Const:
		if v.Value != nil {
			return h.Add(v.Value.ExactString())
		}
	case *ssa.Global, *ssa.Builtin:
		return h.Add(linkname.Fold(v.Name()))
	case *ssa.Parameter:
		return h.Mix(uint32(slices.Index(v.Parent().Params, v)))
	}
	return h
}

func pointee(t types.Type) types.Type {
	if ptr, ok := t.Underlying().(*types.Pointer); ok {
		return ptr.Elem()
	}
	return t
}

func fieldName(t types.Type, i int) string {
	if s, ok := pointee(t).Underlying().(*types.Struct); ok && i < s.NumFields() {
		return linkname.Fold(s.Field(i).Name())
	}
	return ""
}

func typeName(t types.Type) string {
	switch t := types.Unalias(pointee(t)).(type) {
	case *types.Named:
		return linkname.Fold(t.Obj().Name())
	case *types.Basic:
		return t.Name()
	}
	return ""
}

// isCold reports whether b panics, handles an error or returns a new one.
func isCold(b *ssa.BasicBlock) bool {
	if len(b.Preds) == 1 {
		pred := b.Preds[0]
		if branch, ok := pred.Instrs[len(pred.Instrs)-1].(*ssa.If); ok {
			if test, ok := branch.Cond.(*ssa.BinOp); ok && isError(test.X) && isNil(test.Y) && (test.Op == token.NEQ) == (pred.Succs[0] == b) {
				return true
			}
		}
	}
	switch last := b.Instrs[len(b.Instrs)-1].(type) {
	case *ssa.Panic:
		return true
	case *ssa.Return:
		return b.Index > 0 && slices.ContainsFunc(last.Results, isNewError)
	}
	return false
}

func isError(v ssa.Value) bool {
	return types.Identical(v.Type(), types.Universe.Lookup("error").Type())
}

func isNil(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && c.Value == nil
}

func isNewError(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.MakeInterface:
		return isError(v)
	case *ssa.Call:
		if fn := v.Call.StaticCallee(); fn != nil && fn.Pkg != nil && isError(v) {
			return fn.Pkg.Pkg.Path() == "errors" || fn.Pkg.Pkg.Path() == "fmt"
		}
	}
	return false
}
