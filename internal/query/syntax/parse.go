package syntax

import "fmt"

// Limits on a query, which bound the time and memory that one request can take.
const (
	MaxQueryLength = 1 << 20 // bytes
	MaxNesting     = 100     // parentheses, with those that mixing "or" and "xor" implies
	MaxOperands    = 10_000  // segments and events
)

// Parse returns the tree of a query, or an *Error.
func Parse(query string) (*Expr, error) {
	var p parser
	expr, err := p.whole(query)
	if err != nil {
		return nil, err
	}
	if err := p.checkStandsAlone(expr); err != nil {
		return nil, err
	}
	return expr, nil
}

// ParseFilter is [Parse] for a query that narrows another, and so may only
// subtract, as "not vip" does. That gives an And without Args.
func ParseFilter(query string) (*Expr, error) {
	var p parser
	return p.whole(query)
}

// ParseEventWindow reads the subject of a report: an event with a window, as in
// login[2019], or an event alone, which means login[..]. An error is an *Error.
func ParseEventWindow(text string) (name string, window Window, err error) {
	var p parser
	if err := p.begin(text); err != nil {
		return "", Window{}, err
	}
	leaf, err := p.named("an event such as login or login[2019]")
	if err != nil {
		return "", Window{}, err
	}
	if p.token.kind != tokenEnd {
		return "", Window{}, p.expected("only an event and its window (quote a name that has spaces)")
	}
	return leaf.Name, leaf.Window, nil
}

// parser descends the grammar. Each rule starts on its first token and ends on
// the one after its last.
type parser struct {
	lexer
	operands int
	depth    int // parentheses now open
	deepest  int // the greatest nesting so far in the innermost union
}

func (p *parser) begin(query string) error {
	p.query = query
	if len(query) > MaxQueryLength {
		return p.errorAt(MaxQueryLength, fmt.Sprintf("the query is longer than %d bytes", MaxQueryLength))
	}
	return p.advance()
}

func (p *parser) whole(query string) (*Expr, error) {
	if err := p.begin(query); err != nil {
		return nil, err
	}
	expr, err := p.union()
	if err == nil && p.token.kind != tokenEnd {
		return nil, p.missingOperator()
	}
	return expr, err
}

// union reads intersections joined by "or" and "xor", which associate to the left.
func (p *parser) union() (*Expr, error) {
	left, err := p.intersection()
	if err != nil || p.token.kind != tokenOr && p.token.kind != tokenXor {
		return left, err
	}
	if err := p.checkStandsAlone(left); err != nil {
		return nil, err
	}
	for previous := p.token.kind; p.token.kind == tokenOr || p.token.kind == tokenXor; {
		if p.token.kind != previous {
			// All that came before becomes one operand, a level further down.
			if err := p.reach(p.deepest + 1); err != nil {
				return nil, err
			}
			previous = p.token.kind
		}
		if left, err = p.extendUnion(left); err != nil {
			return nil, err
		}
	}
	return left, nil
}

// extendUnion reads an "or" or an "xor" and its right side.
func (p *parser) extendUnion(left *Expr) (*Expr, error) {
	op := Or
	if p.token.kind == tokenXor {
		op = Xor
	}
	if err := p.advance(); err != nil {
		return nil, err
	}
	right, err := p.intersection()
	if err != nil {
		return nil, err
	}
	if left.Op != op {
		left = &Expr{Op: op, Pos: left.Pos, Args: []*Expr{left}}
	}
	left.add(right)
	return left, p.checkStandsAlone(right)
}

// intersection reads operands joined by "and". The result may only subtract,
// because an enclosing "and" can still adopt it, as in "a and (not b)".
func (p *parser) intersection() (*Expr, error) {
	start := p.token.start
	operand, negated, err := p.term()
	if err != nil || !negated && p.token.kind != tokenAnd {
		return operand, err
	}
	and := &Expr{Op: And, Pos: start}
	for {
		if negated {
			and.Without = append(and.Without, operand)
		} else {
			and.add(operand)
		}
		if p.token.kind != tokenAnd {
			return and, nil
		}
		if err := p.advance(); err != nil {
			return nil, err
		}
		if operand, negated, err = p.term(); err != nil {
			return nil, err
		}
	}
}

// term reads an operand and any "not" before it.
func (p *parser) term() (operand *Expr, negated bool, err error) {
	if p.token.kind != tokenNot {
		operand, err = p.operand()
		return operand, false, err
	}
	if err := p.advance(); err != nil {
		return nil, false, err
	}
	if operand, err = p.operand(); err != nil {
		return nil, false, err
	}
	return operand, true, p.checkStandsAlone(operand)
}

func (p *parser) operand() (*Expr, error) {
	if p.token.kind == tokenOpen {
		return p.group()
	}
	if p.operands++; p.operands > MaxOperands {
		return nil, p.errorAt(p.token.start, fmt.Sprintf("the query has more than %d operands", MaxOperands))
	}
	return p.leaf()
}

// group reads a query in parentheses.
func (p *parser) group() (*Expr, error) {
	open, deepestOutside := p.token.start, p.deepest
	p.depth++
	if err := p.reach(p.depth); err != nil {
		return nil, err
	}
	if err := p.advance(); err != nil {
		return nil, err
	}
	expr, err := p.union()
	switch {
	case err != nil:
		return nil, err
	case p.token.kind == tokenEnd:
		return nil, p.errorAt(open, `this "(" is never closed`)
	case p.token.kind != tokenClose:
		return nil, p.missingOperator()
	}
	p.depth--
	p.deepest = max(p.deepest, deepestOutside)
	return expr, p.advance()
}

func (p *parser) reach(nesting int) error {
	if nesting > MaxNesting {
		return p.errorAt(p.token.start, fmt.Sprintf("the query nests more than %d deep", MaxNesting))
	}
	p.deepest = nesting
	return nil
}

// checkStandsAlone refuses an intersection that only subtracts.
func (p *parser) checkStandsAlone(expr *Expr) error {
	if expr.Op != And || len(expr.Args) > 0 {
		return nil
	}
	return p.errorAt(expr.Pos,
		`"not" needs something to subtract from: inactive users are login[..] and not login[last 30d]`)
}

// missingOperator explains a token that cannot follow an operand.
func (p *parser) missingOperator() error {
	switch {
	case p.token.kind == tokenClose:
		return p.errorAt(p.token.start, `no "(" opens this ")"`)
	case p.token.kind == tokenWindow:
		return p.errorAt(p.token.start, "a window must follow the name of an event, as in login[2019]")
	case p.token.kind == tokenNot, p.token.kind == tokenWord && p.token.name == "-":
		return p.errorAt(p.token.start, `write "and not" to subtract`)
	case p.token.isName():
		return p.expected(`"and", "or" or "xor" (quote a name that has spaces)`)
	default:
		return p.expected(`"and", "or" or "xor"`)
	}
}
