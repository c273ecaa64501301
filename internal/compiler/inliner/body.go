package inliner

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
)

// A Body is what the inliner needs to know of one function, apart from its calls.
type Body struct {
	// Obstacle says why the function is never inlined. It is empty if it can be.
	Obstacle Obstacle

	// Nodes is the function's cost without what its calls add.
	Nodes int

	// Discount is what its calls of parameters and captured variables save, since
	// the compiler hopes that those turn out to be constants.
	Discount int

	// Memory is the size in bytes of its variables that cannot live in registers.
	// Buffer is the size of the largest.
	Memory, Buffer int

	// ElementSize is the largest size of T in a make([]T, n) whose n is a parameter. That
	// slice becomes a buffer in the frame where the function is inlined with a constant for n.
	ElementSize int

	// HoldsTypeArgument says that the type of one of its variables is a type parameter.
	HoldsTypeArgument bool

	// Returned are the offsets of the allocations that it returns. Once it is inlined, those may stay on the stack.
	Returned []int

	// NoSplit says that it has no stack check, so the linker limits its frame.
	// NoWriteBarrier says that the compiler refuses a write of a pointer in it.
	NoSplit, NoWriteBarrier bool

	// Interfaces gives, for each method that it calls through an interface, the names of all that interface's methods.
	Interfaces map[string][]string

	// ReceiverEmbeds says that it is a method of a struct with embedded fields, which may bring more methods.
	ReceiverEmbeds bool

	// Lines describes the statements, by the offsets at which they start.
	Lines map[int]Line
}

// A Line is the statements that start on one line, without those within them.
type Line struct {
	Nodes    int
	Constant int // the largest integer constant that they pass to a function
}

// An Obstacle is a reason why a function is never inlined, whatever it costs.
type Obstacle string

// The obstacles.
const (
	NoBody    Obstacle = "no-body"
	Directive Obstacle = "directive"
	Defers    Obstacle = "defer"
	Spawns    Obstacle = "go"
	Recovers  Obstacle = "recover"
	ReadsPC   Obstacle = "caller-pc"
)

// obstacleDirectives are the //go: directives that keep a function from being inlined.
var obstacleDirectives = []string{"noinline", "cgo_unsafe_args", "uintptrkeepalive", "uintptrescapes", "yeswritebarrierrec"}

// A Source is one function of a type-checked package.
type Source struct {
	Node       ast.Node // an *ast.FuncDecl with a body, an *ast.FuncLit, or an *ast.RangeStmt over a function
	Directives []string // such as "noinline"
	Info       *types.Info
	Sizes      types.Sizes
	Offset     func(token.Pos) int // of a position's line from that of Node
}

// Describe returns the body of a function. The closures within it are not part of it.
func Describe(src Source) Body {
	c := &counter{Source: src, dead: compiler.DeadCode{Info: src.Info}}
	c.body.Lines, c.body.Interfaces = map[int]Line{}, map[string][]string{}
	c.body.NoSplit = slices.Contains(src.Directives, "nosplit")
	c.body.NoWriteBarrier = slices.Contains(src.Directives, "nowritebarrier")
	if slices.ContainsFunc(src.Directives, func(d string) bool { return slices.Contains(obstacleDirectives, d) }) {
		c.body.Obstacle = Directive
	}
	switch n := src.Node.(type) {
	case *ast.FuncDecl:
		c.fields(n.Recv, n.Type.Params, n.Type.Results)
		c.body.ReceiverEmbeds = n.Recv != nil && len(n.Recv.List) == 1 && embeds(src.Info.TypeOf(n.Recv.List[0].Type))
		c.block = n.Body
	case *ast.FuncLit:
		c.fields(n.Type.Params, n.Type.Results)
		c.block = n.Body
	case *ast.RangeStmt:
		c.body.Nodes += loopBodyNodes
		c.block = n.Body
	}
	c.findFlows()
	c.statements(c.block.List)
	c.body.Returned = c.returnedAllocations()
	return c.body
}

// What the compiler charges for the code that it generates.
const (
	declarationNodes = 2  // a declaration and its name
	closureNodes     = 16 // a function literal, whatever its body
	iteratorNodes    = 40 // the state and the checks of a loop over a function
	loopBodyNodes    = 15 // the checks in the body of such a loop
)

// A counter walks one function and fills in its Body.
type counter struct {
	Source
	dead  compiler.DeadCode
	block *ast.BlockStmt
	body  Body

	assigned map[types.Object][]ast.Expr // the values that each variable gets
	returned []ast.Expr

	line    int // the offset of the statement that is being counted
	charged int // the nodes that have been given to a line
}

// moveTo gives the nodes since the last call to the current line, and makes another the current one.
func (c *counter) moveTo(line int) {
	l := c.body.Lines[c.line]
	l.Nodes += c.body.Nodes - c.charged
	c.body.Lines[c.line], c.charged, c.line = l, c.body.Nodes, line
}

func (c *counter) prevent(why Obstacle) {
	if c.body.Obstacle == "" {
		c.body.Obstacle = why
	}
}

// statements counts a list up to where the compiler drops the rest.
func (c *counter) statements(list []ast.Stmt) {
	for _, s := range c.dead.LiveStatements(list) {
		c.statement(s)
	}
}

func (c *counter) statement(s ast.Stmt) {
	if s == nil {
		return
	}
	defer c.moveTo(c.line)
	c.moveTo(c.Offset(s.Pos()))
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.BlockStmt:
		c.statements(s.List)
	case *ast.ExprStmt:
		c.expr(s.X)
	case *ast.DeclStmt:
		c.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		c.assignment(s.Lhs, s.Rhs)
	case *ast.IncDecStmt:
		c.node(s.X)
		c.body.Nodes++ // the constant 1
	case *ast.SendStmt:
		c.node(s.Chan, s.Value)
	case *ast.ReturnStmt:
		c.node(s.Results...)
		if len(s.Results) == 1 {
			c.tuple(s.Results[0])
		}
	case *ast.BranchStmt:
		if s.Tok != token.FALLTHROUGH {
			c.node()
		}
	case *ast.LabeledStmt:
		c.node()
		c.statement(s.Stmt)
	case *ast.GoStmt:
		c.prevent(Spawns)
		c.node(s.Call)
	case *ast.DeferStmt:
		c.prevent(Defers)
		c.node(s.Call)
	default:
		c.control(s)
	}
}

// control counts the statements that hold others.
func (c *counter) control(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.IfStmt:
		c.statement(s.Init)
		known := c.dead.StaticBool(s.Cond)
		if known == 0 {
			c.node(s.Cond)
		}
		if known >= 0 {
			c.statement(s.Body)
		}
		if known <= 0 {
			c.statement(s.Else)
		}
	case *ast.ForStmt:
		c.statement(s.Init)
		c.node(s.Cond)
		c.statement(s.Post)
		c.statement(s.Body)
	case *ast.RangeStmt:
		c.node(s.X, s.Key, s.Value)
		if s.Value != nil {
			c.copyOf(s.X)
		}
		if _, iterator := c.underlying(s.X).(*types.Signature); iterator {
			c.body.Nodes += closureNodes + iteratorNodes
		} else {
			c.statement(s.Body)
		}
	case *ast.SwitchStmt:
		c.statement(s.Init)
		c.node(s.Tag)
		c.clauses(c.dead.LiveClauses(s))
	case *ast.TypeSwitchStmt:
		c.statement(s.Init)
		c.statement(s.Assign)
		c.clauses(s.Body.List)
	case *ast.SelectStmt:
		c.node()
		c.clauses(s.Body.List)
	}
}

func (c *counter) clauses(list []ast.Stmt) {
	for _, clause := range list {
		switch clause := clause.(type) {
		case *ast.CaseClause:
			c.node(clause.List...)
			if v := c.Info.Implicits[clause]; v != nil {
				c.node()
				c.reserve(v.Type())
			}
			c.statements(clause.Body)
		case *ast.CommClause:
			c.node()
			c.statement(clause.Comm)
			c.statements(clause.Body)
		}
	}
}

func (c *counter) declaration(d *ast.GenDecl) {
	if d.Tok != token.VAR {
		return
	}
	for _, spec := range d.Specs {
		spec := spec.(*ast.ValueSpec)
		names := make([]ast.Expr, len(spec.Names))
		for i, name := range spec.Names {
			names[i] = name
		}
		c.assignment(names, spec.Values)
	}
}

func (c *counter) assignment(lhs, rhs []ast.Expr) {
	c.node(lhs...)
	for _, e := range rhs {
		// A literal is built in the variable that it is assigned to, and needs no memory of its own.
		if lit, ok := e.(*ast.CompositeLit); ok {
			c.literal(lit)
		} else {
			c.expr(e)
		}
	}
	if len(rhs) == 1 && len(lhs) > 1 {
		c.body.Nodes += len(lhs) // The values pass through temporaries.
	}
}

// tuple counts the temporaries of an expression that has several values.
func (c *counter) tuple(e ast.Expr) {
	if t, ok := c.Info.TypeOf(e).(*types.Tuple); ok && t.Len() > 1 {
		c.body.Nodes += 1 + t.Len()*(declarationNodes+2)
	}
}
