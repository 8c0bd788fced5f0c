package importer

import (
	"fmt"
	"strconv"
	"strings"
)

// How much of the input a message quotes.
const (
	maxQuotedRunes  = 60
	maxQuotedFields = 30
)

// A RowError is a fault at one place in a file.
type RowError struct {
	File   string
	Line   int64  // where the row begins, from 1; in Parquet, its number
	Column string // empty if the fault is in the row as a whole
	Value  string
	Cause  string // names the flag that fixes it, where one does

	skippable bool
	noLines   bool
}

func (e *RowError) Error() string {
	unit := "line"
	if e.noLines {
		unit = "row"
	}
	message := fmt.Sprintf("%s, %s %d", e.File, unit, e.Line)
	if e.Column != "" {
		message += ", column " + quote(e.Column)
	}
	if e.Column != "" || e.Value != "" {
		message += ", value " + quote(e.Value)
	}
	message += ": " + e.Cause
	if e.skippable {
		message += " (--skip-bad-rows leaves such rows out)"
	}
	return message
}

// quote makes a value from the input short and safe to print.
func quote(value string) string {
	short := fmt.Sprintf("%.*q", maxQuotedRunes, value)
	if short != strconv.Quote(value) {
		short += "…"
	}
	return short
}

// listFields shows fields with their positions.
func listFields(fields []string) string {
	var items []string
	for i, field := range fields {
		if i == maxQuotedFields {
			items = append(items, fmt.Sprintf("and %d more", len(fields)-i))
			break
		}
		items = append(items, fmt.Sprintf("%d %s", i+1, quote(field)))
	}
	return strings.Join(items, ", ")
}
