package script

import (
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// Limits on what the compiler is given.
const (
	maxSyntaxDepth = 1000 // it recurses
	maxFunctions   = 2000 // it takes about 20 KB for each
	maxLookups     = 1e8  // it finds each constant by linear search
)

// A rewriter checks a syntax tree against the limits, and replaces what
// gopher-lua would run wrongly or without bound by calls to the operators.
type rewriter struct {
	depth     int
	functions int
	constants map[string]bool
	lookups   int
}

func rewrite(chunk []ast.Stmt) {
	w := rewriter{constants: map[string]bool{}}
	w.block(chunk)
}

func (w *rewriter) enter(node ast.PositionHolder) {
	w.depth++
	switch {
	case w.depth > maxSyntaxDepth:
		panic(syntaxError{node.Line(), "chunk has too many syntax levels"})
	case w.functions > maxFunctions:
		panic(syntaxError{node.Line(), "chunk has too many functions"})
	case w.lookups > maxLookups:
		panic(syntaxError{node.Line(), "chunk has too many constants"})
	}
}

func (w *rewriter) leave() { w.depth-- }

func (w *rewriter) constant(text string) {
	w.constants[text] = true
	w.lookups += len(w.constants)
}

func (w *rewriter) block(statements []ast.Stmt) {
	for _, statement := range statements {
		w.statement(statement)
	}
}

func (w *rewriter) statement(statement ast.Stmt) {
	w.enter(statement)
	defer w.leave()
	switch s := statement.(type) {
	case *ast.AssignStmt:
		w.assignment(s)
	case *ast.LocalAssignStmt:
		w.declaration(s)
	case *ast.FuncCallStmt:
		w.expression(s.Expr)
	case *ast.DoBlockStmt:
		w.block(s.Stmts)
	case *ast.WhileStmt:
		s.Condition = w.expression(s.Condition)
		s.Stmts = w.loopBody(s.Stmts)
	case *ast.RepeatStmt:
		s.Condition = w.expression(s.Condition)
		s.Stmts = w.loopBody(s.Stmts)
	case *ast.IfStmt:
		s.Condition = w.expression(s.Condition)
		w.block(s.Then)
		w.block(s.Else)
	case *ast.NumberForStmt:
		s.Init, s.Limit, s.Step = w.loopBound(s.Init), w.loopBound(s.Limit), w.loopBound(s.Step)
		s.Stmts = w.loopBody(s.Stmts)
	case *ast.GenericForStmt:
		w.list(s.Exprs)
		// gopher-lua only fills in all three of a loop's hidden variables from a call.
		s.Exprs = []ast.Expr{operatorCall(s, valuesOperator, s.Exprs...)}
		s.Stmts = w.loopBody(s.Stmts)
	case *ast.FuncDefStmt:
		w.expression(s.Name.Func)
		w.expression(s.Name.Receiver)
		w.expression(s.Func)
	case *ast.ReturnStmt:
		w.list(s.Exprs)
	case *ast.LabelStmt, *ast.GotoStmt:
		panic(syntaxError{s.Line(), "Lua 5.1 has no goto"})
	}
}

// assignment has values computed in fresh registers. Computing them straight into
// a local, gopher-lua gets "a, b = b, a", "a = t.x and b" and "a = (f(a))" wrong.
func (w *rewriter) assignment(s *ast.AssignStmt) {
	w.list(s.Lhs)
	w.list(s.Rhs)
	if _, logical := s.Rhs[0].(*ast.LogicalOpExpr); logical || len(s.Lhs) > 1 || len(s.Rhs) > 1 {
		s.Rhs = []ast.Expr{operatorCall(s, valuesOperator, s.Rhs...)}
	} else if call, ok := s.Rhs[0].(*ast.FuncCallExpr); ok {
		call.AdjustRet = false
	}
}

// declaration keeps "local f = function" from being taken for "local function f",
// whose body sees f. The parser gives a last line only to the second.
func (w *rewriter) declaration(s *ast.LocalAssignStmt) {
	w.list(s.Exprs)
	if len(s.Exprs) == 1 && s.LastLine() == 0 {
		if _, ok := s.Exprs[0].(*ast.FunctionExpr); ok {
			s.Exprs = append(s.Exprs, placed(s, &ast.NilExpr{}))
		}
	}
}

// loopBody makes break close the locals that closures have captured. gopher-lua
// does so only once it has seen one of the body's outermost locals captured,
// so a body with closures is made to start with a capture that never runs.
func (w *rewriter) loopBody(body []ast.Stmt) []ast.Stmt {
	before := w.functions
	if w.block(body); w.functions == before {
		return body
	}
	w.functions++
	const name = "(captured)"
	closure := &ast.FunctionExpr{
		ParList: &ast.ParList{},
		Stmts:   []ast.Stmt{&ast.ReturnStmt{Exprs: []ast.Expr{&ast.IdentExpr{Value: name}}}},
	}
	return append([]ast.Stmt{
		&ast.LocalAssignStmt{Names: []string{name}},
		&ast.IfStmt{Condition: &ast.FalseExpr{}, Then: []ast.Stmt{&ast.ReturnStmt{Exprs: []ast.Expr{closure}}}},
	}, body...)
}

// loopBound lets a numeric loop take strings, as in "for i = 1, ARGV[1]".
func (w *rewriter) loopBound(bound ast.Expr) ast.Expr {
	bound = w.expression(bound)
	if _, literal := bound.(*ast.NumberExpr); literal || bound == nil {
		return bound
	}
	return single(operatorCall(bound, boundOperator, single(bound)))
}

func (w *rewriter) list(expressions []ast.Expr) {
	for i, e := range expressions {
		expressions[i] = w.expression(e)
	}
}

func (w *rewriter) expression(expression ast.Expr) ast.Expr {
	if expression == nil {
		return nil
	}
	w.enter(expression)
	defer w.leave()
	switch e := expression.(type) {
	case *ast.NumberExpr:
		w.number(e)
	case *ast.StringExpr:
		w.constant(e.Value)
	case *ast.IdentExpr:
		w.constant(e.Value)
	case *ast.AttrGetExpr:
		e.Object, e.Key = w.expression(e.Object), w.expression(e.Key)
	case *ast.TableExpr:
		return w.table(e)
	case *ast.FuncCallExpr:
		w.constant(e.Method)
		e.Func, e.Receiver = w.expression(e.Func), w.expression(e.Receiver)
		w.list(e.Args)
	case *ast.LogicalOpExpr:
		e.Lhs, e.Rhs = w.expression(e.Lhs), w.expression(e.Rhs)
	case *ast.RelationalOpExpr:
		e.Lhs, e.Rhs = w.expression(e.Lhs), w.expression(e.Rhs)
	case *ast.ArithmeticOpExpr:
		e.Lhs, e.Rhs = w.expression(e.Lhs), w.expression(e.Rhs)
	case *ast.StringConcatOpExpr:
		return w.concatenation(e)
	case *ast.UnaryMinusOpExpr:
		e.Expr = w.expression(e.Expr)
	case *ast.UnaryNotOpExpr:
		e.Expr = w.expression(e.Expr)
	case *ast.UnaryLenOpExpr:
		return single(operatorCall(e, lengthOperator, single(w.expression(e.Expr))))
	case *ast.FunctionExpr:
		w.functions++
		w.block(e.Stmts)
	}
	return expression
}

// number respells a literal, since gopher-lua would read 010 as octal.
func (w *rewriter) number(e *ast.NumberExpr) {
	n, ok := parseNumber(e.Value)
	if !ok {
		panic(syntaxError{e.Line(), "malformed number near '" + e.Value + "'"})
	}
	e.Value = strconv.FormatFloat(n, 'e', -1, 64)
	w.constant(e.Value)
}

func (w *rewriter) concatenation(e *ast.StringConcatOpExpr) ast.Expr {
	var operands []ast.Expr
	var rest ast.Expr = e
	for link, ok := e, true; ok; link, ok = rest.(*ast.StringConcatOpExpr) {
		operands, rest = append(operands, link.Lhs), link.Rhs
	}
	operands = append(operands, single(rest))
	w.list(operands)
	return single(operatorCall(e, concatOperator, operands...))
}

// table avoids gopher-lua's faults with constructors: it takes a call after a
// key for a list item, and misplaces items once there is a full batch of them.
func (w *rewriter) table(e *ast.TableExpr) ast.Expr {
	var items []*ast.Field
	for _, field := range e.Fields {
		field.Key, field.Value = w.expression(field.Key), w.expression(field.Value)
		if field.Key == nil {
			items = append(items, field)
		} else {
			single(field.Value)
		}
	}
	if len(items) < lua.FieldsPerFlush {
		return e
	}
	args := []ast.Expr{e, numberLiteral(e, len(items))}
	if last := items[len(items)-1]; last == e.Fields[len(e.Fields)-1] {
		args = append(args, last.Value) // It may have any number of values.
		e.Fields, items = slices.Delete(e.Fields, len(e.Fields)-1, len(e.Fields)), items[:len(items)-1]
	}
	for i, item := range items {
		item.Key = w.expression(numberLiteral(e, i+1))
		single(item.Value)
	}
	return single(operatorCall(e, extendOperator, args...))
}

func numberLiteral(at ast.PositionHolder, n int) ast.Expr {
	return placed(at, &ast.NumberExpr{Value: strconv.Itoa(n)})
}

func operatorCall(at ast.PositionHolder, name string, args ...ast.Expr) ast.Expr {
	return placed(at, &ast.FuncCallExpr{Func: placed(at, &ast.IdentExpr{Value: name}), Args: args})
}

func placed(at ast.PositionHolder, e ast.Expr) ast.Expr {
	e.SetLine(at.Line())
	e.SetLastLine(at.LastLine())
	return e
}

// single cuts an expression to one value, as parentheses do.
func single(expression ast.Expr) ast.Expr {
	switch e := expression.(type) {
	case *ast.FuncCallExpr:
		e.AdjustRet = true
	case *ast.Comma3Expr:
		e.AdjustRet = true
	}
	return expression
}
