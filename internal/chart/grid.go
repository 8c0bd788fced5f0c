package chart

import (
	"math"
	"slices"
	"strings"
)

const (
	columnGap      = "  "
	minBar, maxBar = 6, 50
	// minText keeps a date whole when names are cut to fit.
	minText = 12
)

// A Grid is aligned columns of text, with a bar beside each row that has one.
type Grid struct {
	Columns []Column
	Rows    []Row
	// Legend names the parts of the bars, if they have several.
	Legend []string

	gap string // between columns
}

// A Column is aligned right if it holds numbers. Any other may be cut to fit.
type Column struct {
	Title  string
	Number bool
}

// A Row has a cell for each column, and up to three parts of a bar.
type Row struct {
	Cells      []string
	Bar        []uint64
	Incomplete bool
}

// Grid draws a grid. If it is too wide, the bars give way first, then the ends of
// names, then half of each gap, and then the last columns.
func (c Canvas) Grid(g Grid) {
	var widths []int
	for _, g.gap = range []string{columnGap, " "} {
		if widths = g.fit(c.Width - len(Incomplete)); len(widths) == len(g.Columns) {
			break
		}
	}
	barWidth := min(c.Width-g.span(widths)-len(columnGap), maxBar)
	var longest uint64
	for _, row := range g.Rows {
		longest = max(longest, sum(row.Bar))
	}
	hasBars := barWidth >= minBar && longest > 0

	var titles []string
	for _, col := range g.Columns {
		titles = append(titles, col.Title)
	}
	c.line(c.paint(dim, strings.TrimRight(g.align(titles, widths), " ")))
	for _, row := range g.Rows {
		text := g.align(row.Cells, widths) + mark(row.Incomplete)
		if hasBars {
			text += " " + c.bar(row, float64(barWidth)/float64(longest))
		}
		c.line(text)
	}
	if hasBars && len(g.Legend) > 0 {
		c.legend(g.Legend)
	}
	if len(widths) < len(g.Columns) {
		c.Note("Some columns need a wider terminal.")
	}
}

// fit returns the widths of the columns that there is room for.
func (g Grid) fit(room int) []int {
	widths := make([]int, len(g.Columns))
	for i, col := range g.Columns {
		widths[i] = cells.StringWidth(col.Title)
		for _, row := range g.Rows {
			widths[i] = max(widths[i], cells.StringWidth(row.Cells[i]))
		}
	}
	for g.span(widths) > room && len(widths) > 1 {
		widest, width := -1, minText
		for i := range widths {
			if !g.Columns[i].Number && widths[i] > width {
				widest, width = i, widths[i]
			}
		}
		if widest < 0 {
			widths = widths[:len(widths)-1]
		} else {
			widths[widest]--
		}
	}
	return widths
}

func (g Grid) align(texts []string, widths []int) string {
	texts = slices.Clone(texts[:len(widths)])
	for i, width := range widths {
		if g.Columns[i].Number {
			texts[i] = cells.FillLeft(texts[i], width)
		} else {
			texts[i] = cells.FillRight(clip(texts[i], width), width)
		}
	}
	return strings.Join(texts, g.gap)
}

func (g Grid) span(widths []int) int { return sum(widths) + len(g.gap)*(len(widths)-1) }

func sum[N int | uint64](numbers []N) (total N) {
	for _, n := range numbers {
		total += n
	}
	return total
}

func (c Canvas) bar(row Row, cellsPerUnit float64) string {
	if len(row.Bar) == 1 {
		length := eighths(float64(row.Bar[0]) * cellsPerUnit)
		if row.Incomplete {
			return c.paint(palette[0], strings.Repeat(incompleteFill, (length+7)/8))
		}
		tips := []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}
		return c.paint(palette[0], strings.Repeat("█", length/8)+tips[length%8])
	}
	var bar strings.Builder
	drawn := 0
	for i := range row.Bar {
		end := int(math.Round(float64(sum(row.Bar[:i+1])) * cellsPerUnit))
		bar.WriteString(c.part(i, end-drawn))
		drawn = end
	}
	return bar.String()
}

// eighths rounds a length in cells, but not to nothing.
func eighths(length float64) int {
	if length == 0 {
		return 0
	}
	return max(int(math.Round(8*length)), 1)
}

func (c Canvas) part(i, length int) string {
	if c.Colour {
		return c.paint(palette[i], strings.Repeat("█", length))
	}
	return strings.Repeat([]string{"█", "▒", "▓"}[i], length)
}

func (c Canvas) legend(names []string) {
	entries := make([]string, len(names))
	for i, name := range names {
		entries[i] = c.part(i, 1) + " " + name
	}
	c.Gap()
	c.line(strings.Join(entries, columnGap))
}
