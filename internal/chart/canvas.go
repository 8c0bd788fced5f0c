// Package chart draws numbers in a terminal: bars, columns over time, a shaded
// triangle and a calendar. Each fits a width, and can be read without colour.
//
// It draws the texts that it is given as they are, so they must be printable.
package chart

import (
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"
)

// A Canvas is where drawings go.
type Canvas struct {
	W      io.Writer
	Width  int // in cells
	Colour bool
}

// A style is the parameters of an ANSI "select graphic rendition" sequence.
type style string

const (
	bold style = "1"
	dim  style = "2"
)

// palette is readable on light and dark backgrounds, and begins with colours that colour-blind people can tell apart.
var palette = []style{"38;5;33", "38;5;208", "38;5;36", "38;5;170", "38;5;178", "38;5;99"}

// Incomplete marks a number that may still grow, or that lacks days.
const Incomplete = "*"

// incompleteFill stands for such a number in a bar or column.
const incompleteFill = "░"

// cells measures text the same in every locale, in some of which block characters would count twice.
var cells = &runewidth.Condition{StrictEmojiNeutral: true}

func (c Canvas) paint(s style, text string) string {
	if !c.Colour || strings.TrimSpace(text) == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (c Canvas) line(text string) { fmt.Fprintln(c.W, strings.TrimRight(text, " ")) }

// Gap writes an empty line.
func (c Canvas) Gap() { c.line("") }

// Title writes a heading.
func (c Canvas) Title(text string) { c.wrap(bold, text) }

// Note writes a remark.
func (c Canvas) Note(text string) { c.wrap(dim, text) }

func (c Canvas) wrap(s style, text string) {
	var line string
	for word := range strings.SplitSeq(text, " ") {
		if line != "" && cells.StringWidth(line+word) > c.Width {
			c.line(c.paint(s, strings.TrimSpace(line)))
			line = ""
		}
		line += clip(word, c.Width) + " "
	}
	c.line(c.paint(s, strings.TrimSpace(line)))
}

func clip(text string, width int) string { return cells.Truncate(text, width, "…") }

func mark(incomplete bool) string {
	if incomplete {
		return Incomplete
	}
	return " "
}

// Percent writes a share in at most four cells, and rounds neither to nobody nor to everybody.
func Percent(part, whole uint64) string {
	if whole == 0 {
		return "–"
	}
	switch percent := 100 * float64(part) / float64(whole); {
	case part == 0 || part >= whole:
		return fmt.Sprintf("%.0f%%", percent)
	case percent < 9.95:
		return fmt.Sprintf("%.1f%%", max(percent, 0.1))
	default:
		return fmt.Sprintf("%.0f%%", min(percent, 99))
	}
}
