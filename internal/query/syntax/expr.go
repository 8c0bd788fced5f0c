package syntax

// Op says which set of users an Expr describes.
type Op uint8

// The first five are leaves, and the rest combine other expressions.
const (
	Segment Op = iota // in the segment
	Any               // active on any day of the window
	Every             // active on each day of the window
	AtLeast           // active on N or more days of the window
	First             // first ever active in the window
	And               // in all of Args and none of Without
	Or                // in any of Args
	Xor               // in an odd number of Args
)

// Expr is a node of a parsed query.
type Expr struct {
	Op     Op
	Pos    int    // byte offset of a leaf's name, or of where a combination begins
	Name   string // a leaf's segment or event, unquoted
	Window Window // for every leaf but Segment
	N      int    // for AtLeast; 1 or more

	// Args are the operands of And, Or and Xor, none with the same Op as this
	// node. There are two or more, or one in an And that has Without.
	Args    []*Expr
	Without []*Expr // the operands of And that follow "not"
}

// add appends an operand, flattening one of the same kind.
func (e *Expr) add(operand *Expr) {
	if operand.Op != e.Op {
		e.Args = append(e.Args, operand)
		return
	}
	e.Args = append(e.Args, operand.Args...)
	e.Without = append(e.Without, operand.Without...)
}
