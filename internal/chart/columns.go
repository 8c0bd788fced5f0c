package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/rollcall/rollcall/internal/calendar"
)

const (
	// axisWidth has room for a label such as 1.25M, and the axis.
	axisWidth = 7
	// The heights are in lines.
	aloneHeight, stackedHeight = 10, 4
	maxColumnWidth             = 6
)

// A Line is numbers over time.
type Line struct {
	Name, Summary string
	Points        []Point
}

// A Point is the number of one period.
type Point struct {
	Period     calendar.Day
	Value      float64
	Incomplete bool
}

// Columns draws lines that have the same periods, one under another and each to its own scale.
func (c Canvas) Columns(lines []Line, per calendar.Unit) {
	room, periods := max(c.Width-axisWidth, 1), len(lines[0].Points)
	group := (periods + room - 1) / room
	if per == calendar.Daily && group > 3 {
		group = (group + 6) / 7 * 7 // Parts of weeks would show a rhythm that is not there.
	}
	height := aloneHeight
	if len(lines) > 1 {
		height = stackedHeight
	}
	var points []Point
	var width int
	for i, line := range lines {
		points = means(line.Points, group)
		width = min(room/len(points), maxColumnWidth)
		if line.Name != "" {
			c.wrap(palette[i%len(palette)], line.Name+columnGap+line.Summary)
		}
		c.plot(points, height, width, palette[i%len(palette)])
		if i+1 < len(lines) {
			c.Gap()
		}
	}
	c.dateAxis(points, width)
	if c.Gap(); lines[0].Name == "" {
		c.Note(lines[0].Summary)
	}
	if group > 1 {
		c.Note(fmt.Sprintf("A column is the average of the complete ones among %d %ss.", group, per))
	}
	if slices.ContainsFunc(points, func(p Point) bool { return p.Incomplete }) {
		c.Note(incompleteFill + " is incomplete.")
	}
}

// means merges each group of points. Incomplete ones count only where there are no others.
func means(points []Point, group int) (merged []Point) {
	for chunk := range slices.Chunk(points, group) {
		mean := Point{Period: chunk[0].Period}
		counted := slices.DeleteFunc(slices.Clone(chunk), func(p Point) bool { return p.Incomplete })
		if mean.Incomplete = len(counted) == 0; mean.Incomplete {
			counted = chunk
		}
		for _, p := range counted {
			mean.Value += p.Value
		}
		mean.Value /= float64(len(counted))
		merged = append(merged, mean)
	}
	return merged
}

func (c Canvas) plot(points []Point, height, width int, colour style) {
	top := 1.0
	for _, p := range points {
		top = max(top, p.Value)
	}
	top = roundUp(top)
	gap := 0
	if width > 2 {
		gap = 1
	}
	for level := height - 1; level >= 0; level-- {
		axis := "│"
		if level == height-1 || height == aloneHeight && level == height/2-1 {
			axis = compact(top*float64(level+1)/float64(height)) + " ┤"
		}
		var row strings.Builder
		for _, p := range points {
			filled := min(max(eighths(p.Value/top*float64(height))-8*level, 0), 8)
			fill := []string{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}[filled]
			if p.Incomplete && (filled >= 4 || level == 0 && filled > 0) {
				fill = incompleteFill
			} else if p.Incomplete {
				fill = " "
			}
			row.WriteString(strings.Repeat(fill, width-gap) + strings.Repeat(" ", gap))
		}
		c.line(c.paint(dim, cells.FillLeft(axis, axisWidth)) + c.paint(colour, strings.TrimRight(row.String(), " ")))
	}
}

// roundUp returns the next number that is easy to read and to halve.
func roundUp(n float64) float64 {
	magnitude := math.Pow(10, math.Floor(math.Log10(n)))
	steps := []float64{1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8, 10}
	at, _ := slices.BinarySearch(steps, min(n/magnitude, 10))
	return math.Ceil(steps[at]*magnitude - 1e-9)
}

func compact(n float64) string {
	if n < 1000 {
		return humanize.Ftoa(n)
	}
	value, prefix := humanize.ComputeSI(n)
	return humanize.Ftoa(value) + prefix
}

func (c Canvas) dateAxis(points []Point, width int) {
	const dateWidth = len("2019-01-31")
	axis, dates := []rune(strings.Repeat("─", len(points)*width)), ""
	every := (dateWidth + 4 + width - 1) / width
	for i := 0; i < len(points) && axisWidth+i*width+dateWidth <= c.Width; i += every {
		axis[i*width] = '┬'
		dates = cells.FillRight(dates, i*width) + points[i].Period.String()
	}
	c.line(c.paint(dim, cells.FillLeft("0 └", axisWidth)+string(axis)))
	c.line(c.paint(dim, strings.Repeat(" ", axisWidth)+dates))
}
