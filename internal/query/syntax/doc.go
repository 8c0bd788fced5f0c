// Package syntax owns the text of the query language: it turns a query into a
// tree, and a mistake into an error that points at its place. It knows no data
// and no clock.
//
// The grammar, in which keywords ignore case:
//
//	query        = intersection { ("or" | "xor") intersection }
//	intersection = ["not"] operand { "and" ["not"] operand }
//	operand      = "(" query ")" | name | event
//	             | "every" "(" event ")" | "first" "(" event ")"
//	             | "atleast" "(" number "," event ")"
//	event        = name "[" window "]"
//	window       = period | [period] ".." [period] | "last" number ["full"] unit
//	period       = day | month | year | week | "today" | "yesterday"
//	unit         = "d" | "day" | "days" | "w" | "week" | "weeks"
//
// There is no set of all users, so "not" subtracts, and every intersection
// needs an operand without it.
package syntax
