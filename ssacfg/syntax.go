package ssacfg

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/compiler/shape"
)

// A body is a function under construction. Its lines, calls and closures come
// from the syntax tree, which is there even when types are broken; blocks.go
// adds what SSA knows.
type body struct {
	*builder
	fn    *Func
	lines map[int]*Line
	calls map[token.Pos]*Site // by opening parenthesis, or by the for keyword

	// The closures in this body are named after its owner, and numbered by the owner's counts. That is
	// the body itself, except that up to Go 1.26 a loop's body has the owner of the function around it.
	owner            *body
	closure          bool
	literals, ranges int

	scope shape.Scope

	// In the body of a loop over an iterator, defer and return act on the function around
	// the loop, here called the host. The host of any other body is the body itself.
	host      *body
	loop      *ast.RangeStmt // the outermost one in the host that this body lies in, or nil
	deferred  []*Site
	returns   []int
	loopExits []int // the closing braces of the loops whose bodies return

	file       *token.File
	from, to   token.Pos // a physical line, cached
	lastOffset int       // its offset
}

func (b *builder) newBody(name string, n ast.Node, parent *body) *body {
	at := b.Fset.Position(n.Pos())
	w := &body{builder: b, lines: map[int]*Line{}, calls: map[token.Pos]*Site{}, file: b.Fset.File(n.Pos())}
	w.owner, w.host = w, w
	w.fn = &Func{Name: name, File: at.Filename, Start: at.Line, Scheme: SourceScheme}
	w.fn.Span = w.offset(n.End() - 1)
	w.line(n.Pos())
	if parent != nil {
		w.closure = true
		w.scope = parent.scope
		w.fn.Parent, w.fn.Generic, w.fn.MethodTypeParams = parent.fn, parent.fn.Generic, parent.fn.MethodTypeParams
		parent.fn.Closures = append(parent.fn.Closures, w.fn)
	}
	b.bodies[n] = w
	if b.Syntax != nil {
		b.Syntax[w.fn] = n
	}
	return w
}

func (b *builder) declared(name string, decl *ast.FuncDecl, sig *types.Signature) *Func {
	w := b.newBody(name, decl, nil)
	w.fn.Generic = sig.TypeParams().Len()+sig.RecvTypeParams().Len() > 0
	if sig.Recv() != nil {
		w.fn.MethodTypeParams = sig.TypeParams().Len()
	}
	w.fn.Signature = signatureHash(sig)
	w.scope = shape.Scope{Receiver: sig.RecvTypeParams(), SparesShapedPointers: !b.ShapesAllPointers}
	w.function(decl.Type, decl.Body)
	b.doubtNumbers(w.fn, decl.Body)
	return w.fn
}

// initializers returns the function that holds the literals of package variables.
func (b *builder) initializers(inits []*types.Initializer) *Func {
	holder := &Func{Name: b.prefix + ".init", Scheme: SourceScheme}
	w := &body{builder: b, fn: holder, lines: map[int]*Line{}, calls: map[token.Pos]*Site{}}
	w.owner = w
	for _, init := range inits {
		ast.Inspect(init.Rhs, func(n ast.Node) bool {
			lit, ok := n.(*ast.FuncLit)
			if ok {
				w.literal(lit)
			}
			return !ok
		})
	}
	for _, init := range inits {
		b.doubtNumbers(holder, init.Rhs)
	}
	return holder
}

// doubtNumbers marks the closures of a declared function if code in it passes arguments to C.
func (b *builder) doubtNumbers(declared *Func, code ast.Node) {
	if declared.Closures == nil || !b.illTyped(code) || !compiler.PassesToC(code) {
		return
	}
	for f := range declared.All() {
		f.NumberUnsure = f != declared
	}
}

func (w *body) function(typ *ast.FuncType, block *ast.BlockStmt) {
	for _, p := range typ.Params.List {
		for _, name := range p.Names {
			w.word(typ.Pos(), name.Name)
		}
	}
	w.statements(block.List)
	w.token(block.Rbrace, token.RBRACE)
	w.returns = append(w.returns, w.offset(block.Rbrace))
	if w.deferred != nil {
		for _, offset := range w.loopExits {
			w.returns = append(w.returns, w.lineAt(offset).Offset)
		}
	}
}

// noteDefer notes a deferred call, which runs wherever the host returns after it.
func (w *body) noteDefer(stmt *ast.DeferStmt, site *Site) {
	later := *site
	later.Deferred, later.Body, site.Defers = true, nil, true
	if w.loop != nil {
		later.Offset, later.Block = w.host.offset(stmt.Pos()), nil
	}
	w.host.deferred = append(w.host.deferred, &later)
}

// noteReturn notes a return statement. One in a loop's body takes effect where the loop ends.
func (w *body) noteReturn(stmt *ast.ReturnStmt) {
	if w.loop == nil {
		w.returns = append(w.returns, w.offset(stmt.Pos()))
	} else {
		w.host.loopExits = append(w.host.loopExits, w.host.offset(w.loop.Body.Rbrace))
	}
}

func (w *body) literal(lit *ast.FuncLit) *Func {
	o := w.owner
	o.literals++
	c := w.newBody(compiler.LiteralName(o.fn.Name, o.closure, o.literals), lit, w)
	c.fn.Signature = signatureHash(w.Info.TypeOf(lit))
	c.function(lit.Type, lit.Body)
	return c.fn
}

// iterate handles a loop over a function, whose body is a closure. The compiler
// numbers the closures in that body before those in the loop's expression.
func (w *body) iterate(loop *ast.RangeStmt) {
	w.owner.ranges++
	c := w.newBody(compiler.LoopBodyName(w.owner.fn.Name, w.owner.ranges), loop, w)
	c.host, c.loop = w.host, cmp.Or(w.loop, loop)
	if !w.LoopsOwnClosures {
		c.owner = w.owner
	}
	c.token(loop.For, token.FOR)
	c.walk(loop.Key)
	c.walk(loop.Value)
	c.statements(loop.Body.List)
	c.token(loop.Body.Rbrace, token.RBRACE)

	w.walk(loop.X)
	site := w.site(loop.X, loop.For)
	site.Body = c.fn
	// In "for x := range All()", the body is usually called by a literal in All, so the call of All is handed it too.
	if call, ok := ast.Unparen(loop.X).(*ast.CallExpr); ok {
		if maker := w.calls[call.Lparen]; maker != nil && maker.Kind == Static {
			maker.Body = c.fn
		}
	}
}

func (w *body) offset(pos token.Pos) int {
	if pos < w.from || pos >= w.to {
		physical := w.file.PositionFor(pos, false).Line
		w.from, w.to = w.file.LineStart(physical), token.Pos(w.file.Base()+w.file.Size()+1)
		if physical < w.file.LineCount() {
			w.to = w.file.LineStart(physical + 1)
		}
		w.lastOffset = w.file.Line(pos) - w.fn.Start
	}
	return w.lastOffset
}

func (w *body) line(pos token.Pos) *Line { return w.lineAt(w.offset(pos)) }

func (w *body) lineAt(offset int) *Line {
	l := w.lines[offset]
	if l == nil {
		l = &Line{Offset: offset}
		w.lines[offset] = l
	}
	return l
}

// token adds an operator or keyword to its line. A line's hash is a sum, so
// that f(x, y) and x.f(y) say the same.
func (w *body) token(pos token.Pos, tok token.Token) {
	l := w.line(pos)
	h := Hash(0).Add(tok.String())
	l.Text += h
	if tok.IsKeyword() {
		l.Words |= 1 << (h % 32)
	}
}

// maxWords bounds the words taken from one name or literal, since a long
// message would set every bit of Line.Words.
const maxWords = 4

// word adds an identifier or a literal to its line.
func (w *body) word(pos token.Pos, text string) {
	own, known := w.wordings[text]
	if !known {
		own = wordingOf(text)
		w.wordings[text] = own
	}
	l := w.line(pos)
	l.Text += own.Text
	l.Words |= own.Words
}

// A wording is what one identifier or literal adds to the fields of a [Line] with these names.
type wording struct {
	Text  Hash
	Words uint32
}

func wordingOf(text string) wording {
	own := wording{Text: Hash(0).Add(linkname.Fold(text))}
	n := 0
	for word := range linkname.Words(text) {
		var h Hash
		for i := range len(word) {
			h = h.Mix(uint32(word[i] | 0x20))
		}
		own.Words |= 1 << (h % 32)
		n++
		if n == maxWords {
			break
		}
	}
	return own
}

// statements walks a list up to where the compiler drops the rest.
func (w *body) statements(list []ast.Stmt) {
	for _, s := range w.dead.LiveStatements(list) {
		w.walk(s)
	}
}

func (w *body) walk(n ast.Node) {
	if n != nil {
		ast.Walk(w, n)
	}
}

// Visit implements ast.Visitor. It goes through closures in the order in
// which the compiler numbers them, and leaves out what the compiler never sees.
func (w *body) Visit(n ast.Node) ast.Visitor {
	if w.control(n) {
		return nil
	}
	switch n := n.(type) {
	case *ast.CompositeLit, *ast.TypeAssertExpr, *ast.CallExpr:
		w.noteInstance(w.Info.TypeOf(n.(ast.Expr)))
	case *ast.ValueSpec: // as in "var t Table[int]"
		w.noteInstance(w.Info.TypeOf(n.Names[0]))
	}
	switch n := n.(type) {
	case *ast.FuncLit:
		w.token(n.Pos(), token.FUNC)
		w.literal(n)
		return nil
	case *ast.CallExpr:
		w.call(n)
		return nil
	case *ast.DeferStmt:
		w.token(n.Pos(), token.DEFER)
		if site := w.call(n.Call); site != nil {
			w.noteDefer(n, site)
		}
		return nil
	case *ast.Ident:
		if _, qualifier := w.Info.Uses[n].(*types.PkgName); !qualifier {
			w.word(n.Pos(), n.Name)
		}
	case *ast.BasicLit:
		w.word(n.Pos(), n.Value)
	case *ast.BinaryExpr:
		w.token(n.OpPos, n.Op)
	case *ast.UnaryExpr:
		w.token(n.OpPos, n.Op)
	case *ast.IndexExpr:
		w.token(n.Lbrack, token.LBRACK)
	case *ast.CompositeLit:
		w.token(n.Lbrace, token.LBRACE)
	case *ast.AssignStmt:
		tok := n.Tok
		if tok == token.DEFINE {
			tok = token.ASSIGN
		}
		w.token(n.TokPos, tok)
		w.noteAppend(n)
	case *ast.IncDecStmt:
		w.token(n.TokPos, n.Tok)
	case *ast.SendStmt:
		w.token(n.Arrow, token.ARROW)
	case *ast.BranchStmt:
		w.token(n.Pos(), n.Tok)
	case *ast.GoStmt:
		w.token(n.Pos(), token.GO)
	case *ast.ReturnStmt:
		w.token(n.Pos(), token.RETURN)
		w.noteReturn(n)
	case *ast.TypeSwitchStmt:
		w.token(n.Pos(), token.SWITCH)
	case *ast.SelectStmt:
		w.token(n.Pos(), token.SELECT)
	case *ast.CommClause:
		w.token(n.Pos(), token.CASE)
	}
	return w
}

// condition walks the condition of an if or a for statement, which may be nil.
func (w *body) condition(e ast.Expr) {
	bin, ok := e.(*ast.BinaryExpr)
	if !ok || (bin.Op != token.LAND && bin.Op != token.LOR) {
		w.walk(e)
		return
	}
	w.token(bin.OpPos, bin.Op)
	w.condition(bin.X)
	if !w.dead.ShortCircuits(bin) {
		w.condition(bin.Y)
	}
}

// control walks n if it is a statement whose parts the compiler reorders or drops.
func (w *body) control(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.BlockStmt:
		w.statements(n.List)
	case *ast.IfStmt:
		w.token(n.If, token.IF)
		w.walk(n.Init)
		w.condition(n.Cond)
		known := w.dead.StaticBool(n.Cond)
		if known >= 0 {
			w.walk(n.Body)
		}
		if known <= 0 {
			w.walk(n.Else)
		}
	case *ast.ForStmt:
		w.token(n.For, token.FOR)
		w.walk(n.Init)
		w.condition(n.Cond)
		if n.Cond == nil || w.dead.StaticBool(n.Cond) >= 0 {
			w.walk(n.Post)
			w.walk(n.Body)
		}
	case *ast.RangeStmt:
		w.token(n.For, token.FOR)
		w.walk(n.Key)
		w.walk(n.Value)
		if t := w.Info.TypeOf(n.X); t != nil {
			if _, ok := t.Underlying().(*types.Signature); ok {
				w.iterate(n)
				break
			}
		}
		w.walk(n.X)
		w.walk(n.Body)
	case *ast.SwitchStmt:
		w.token(n.Switch, token.SWITCH)
		w.walk(n.Init)
		w.walk(n.Tag)
		for _, clause := range w.dead.LiveClauses(n) {
			w.walk(clause)
		}
	case *ast.CaseClause:
		w.token(n.Case, token.CASE)
		for _, e := range n.List {
			w.walk(e)
		}
		w.statements(n.Body)
	default:
		return false
	}
	return true
}

// finish turns the body into a sealed function.
func (w *body) finish() {
	f := w.fn
	slices.Sort(w.returns)
	for _, offset := range slices.Compact(w.returns) {
		l := w.lineAt(offset)
		for _, d := range w.deferred {
			if d.Offset <= offset {
				site := *d
				site.Offset = offset
				l.Sites = append(l.Sites, &site)
			}
		}
	}
	f.Lines = slices.SortedFunc(maps.Values(w.lines), func(a, b *Line) int { return cmp.Compare(a.Offset, b.Offset) })
	var all Hash
	for _, l := range f.Lines {
		l.Text = Hash(0).Mix(uint32(l.Text))
		f.Text = f.Text.Mix(uint32(l.Offset)).Mix(uint32(l.Text))
		all = all.Mix(uint32(l.Text))
	}
	if f.Blocks == nil {
		f.Blocks = []*Block{{Hashes: Hashes{Strict: all, Loose: all}}}
		for _, l := range f.Lines {
			l.Block = f.Blocks[0]
		}
	}
	for s := range f.Sites() {
		if s.Block == nil {
			s.Block = f.BlockAt(s.Offset)
		}
	}
	f.Seal()
}
