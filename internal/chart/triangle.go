package chart

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// shareWidth is a shade, a percentage and a mark.
const shareWidth = 6

// A Cohort is one row of a triangle.
type Cohort struct {
	Name, Size string
	Shares     []Share
}

// A Share is Part of Whole.
type Share struct {
	Part, Whole uint64
	Incomplete  bool
}

func (s Share) rate() float64 { return float64(s.Part) / float64(max(s.Whole, 1)) }

// Triangle draws cohorts' shares under their offsets, darker where they are
// larger, and returns how many offsets there was room for.
func (c Canvas) Triangle(cohorts []Cohort) (shown int) {
	names, sizes, offsets, highest := len("cohort"), len("size"), 0, 0.0
	for _, cohort := range cohorts {
		names, sizes, offsets = max(names, len(cohort.Name)), max(sizes, len(cohort.Size)), max(offsets, len(cohort.Shares))
	}
	label := func(name, size string) string {
		return cells.FillRight(name, names) + columnGap + cells.FillLeft(size, sizes) + " "
	}
	header := label("cohort", "size")
	shown = max(min(offsets, (c.Width-len(header))/shareWidth), 0)
	for offset := range shown {
		header += cells.FillLeft(strconv.Itoa(offset), shareWidth-1) + " "
	}
	c.line(c.paint(dim, header))
	// Offset 0 is usually everyone, and would leave the rest in the palest shades.
	for _, cohort := range cohorts {
		for offset := 1; offset < min(shown, len(cohort.Shares)); offset++ {
			highest = max(highest, cohort.Shares[offset].rate())
		}
	}
	for _, cohort := range cohorts {
		var row strings.Builder
		for _, s := range cohort.Shares[:min(shown, len(cohort.Shares))] {
			row.WriteString(c.share(s, highest))
		}
		c.line(label(cohort.Name, cohort.Size) + row.String())
	}
	return shown
}

func (c Canvas) share(s Share, highest float64) string {
	text := cells.FillLeft(Percent(s.Part, s.Whole), shareWidth-2) + mark(s.Incomplete)
	if s.Part == 0 {
		return " " + c.paint(dim, text)
	}
	depth := func(shades int) int { return int(math.Ceil(s.rate()/max(highest, s.rate())*float64(shades))) - 1 }
	if !c.Colour {
		return []string{"░", "▒", "▓", "█"}[depth(4)] + text
	}
	blues := []struct{ text, ground int }{{16, 195}, {16, 153}, {16, 117}, {16, 75}, {231, 33}, {231, 26}, {231, 19}}
	blue := blues[depth(len(blues))]
	return c.paint(style(fmt.Sprintf("38;5;%d;48;5;%d", blue.text, blue.ground)), " "+text)
}
