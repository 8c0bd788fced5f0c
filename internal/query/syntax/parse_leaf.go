package syntax

import (
	"fmt"
	"strconv"
)

// function is an operand written as a call.
type function struct {
	name    string
	op      Op
	example string
}

var functions = [...]function{
	{"every", Every, "every(login[last 7d])"},
	{"atleast", AtLeast, "atleast(3, login[last 7d])"},
	{"first", First, "first(login[2019-01])"},
}

// leaf reads a segment, an event with its window, or a call.
func (p *parser) leaf() (*Expr, error) {
	bare := p.token.kind == tokenWord
	leaf, err := p.named("a segment such as vip or an event such as login[2019]")
	if err != nil || !bare || leaf.Op != Segment || p.token.kind != tokenOpen {
		return leaf, err
	}
	for _, f := range functions {
		if isKeyword(leaf.Name, f.name) {
			return p.call(f)
		}
	}
	return nil, p.errorAt(leaf.Pos, excerpt(leaf.Name)+
		" is not a function: there are every, atleast and first, and a window goes in square brackets")
}

// named reads a name, and its window if it has one.
func (p *parser) named(what string) (*Expr, error) {
	if !p.token.isName() {
		return nil, p.expected(what)
	}
	leaf := &Expr{Op: Segment, Pos: p.token.start, Name: p.token.name}
	err := p.advance()
	if err != nil || p.token.kind != tokenWindow {
		return leaf, err
	}
	leaf.Op = Any
	if leaf.Window, err = p.window(); err != nil {
		return nil, err
	}
	return leaf, p.advance()
}

// call reads the parenthesized arguments of f.
func (p *parser) call(f function) (*Expr, error) {
	if err := p.advance(); err != nil {
		return nil, err
	}
	days, err := p.threshold(f)
	if err != nil {
		return nil, err
	}
	leaf, err := p.named("an event with a window")
	if err != nil {
		return nil, err
	}
	if leaf.Op != Any {
		return nil, p.errorAt(leaf.Pos, fmt.Sprintf("%s takes an event with a window, as in %s", f.name, f.example))
	}
	leaf.Op, leaf.N = f.op, days
	return leaf, p.skip(tokenClose, `")" after the one event that a function takes`)
}

// threshold reads the number of days and its comma, if f takes them.
func (p *parser) threshold(f function) (int, error) {
	if f.op != AtLeast {
		return 0, nil
	}
	days, err := strconv.ParseUint(p.token.name, 10, 31)
	if p.token.kind != tokenWord || err != nil || days < 1 {
		return 0, p.expected("a number of days, 1 or more, as in " + f.example)
	}
	if err := p.advance(); err != nil {
		return 0, err
	}
	return int(days), p.skip(tokenComma, `"," after the number of days`)
}
