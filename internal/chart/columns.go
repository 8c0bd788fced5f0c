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
	aloneHeight, stackedHeight       = 10, 4
	minSeparateWidth, maxColumnWidth = 3, 6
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
	var edges []int
	for i, line := range lines {
		points = means(line.Points, group)
		edges = spread(len(points), room)
		if line.Name != "" {
			c.wrap(palette[i%len(palette)], line.Name+columnGap+line.Summary)
		}
		c.plot(points, edges, height, palette[i%len(palette)])
		if i+1 < len(lines) {
			c.Gap()
		}
	}
	c.dateAxis(points, edges)
	if c.Gap(); lines[0].Name == "" {
		c.Note(lines[0].Summary)
	}
	if group > 1 {
		c.Note(fmt.Sprintf("Each column is the average of %d %ss.", group, per))
	}
	if slices.ContainsFunc(points, func(p Point) bool { return p.Incomplete && p.Value > 0 }) {
		c.Note(incompleteFill + " Incomplete, and left out of averages.")
	}
}

// spread returns where each column begins, and where the last ends. Columns that
// are wide enough to stand apart are all alike. Narrow ones merge, and fill the room.
func spread(columns, room int) []int {
	if width := min(room/columns, maxColumnWidth); width >= minSeparateWidth {
		room = width * columns
	}
	edges := make([]int, columns+1)
	for i := range edges {
		edges[i] = i * room / columns
	}
	return edges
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

func (c Canvas) plot(points []Point, edges []int, height int, colour style) {
	top := 1.0
	for _, p := range points {
		top = max(top, p.Value)
	}
	top = roundUp(top)
	gap := 0
	if edges[1] >= minSeparateWidth {
		gap = 1
	}
	for level := height - 1; level >= 0; level-- {
		axis := "│"
		if level == height-1 || height == aloneHeight && level == height/2-1 {
			axis = compact(top*float64(level+1)/float64(height)) + " ┤"
		}
		var row strings.Builder
		for i, p := range points {
			filled := min(max(eighths(p.Value/top*float64(height))-8*level, 0), 8)
			fill := []string{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}[filled]
			if p.Incomplete && (filled >= 4 || level == 0 && filled > 0) {
				fill = incompleteFill
			} else if p.Incomplete {
				fill = " "
			}
			row.WriteString(strings.Repeat(fill, edges[i+1]-edges[i]-gap) + strings.Repeat(" ", gap))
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

func (c Canvas) dateAxis(points []Point, edges []int) {
	const dateWidth, dateGap = len("2019-01-31"), 4
	axis, dates := []rune(strings.Repeat("─", edges[len(points)])), ""
	for i, p := range points {
		if at := edges[i]; (i == 0 || at >= len(dates)+dateGap) && axisWidth+at+dateWidth <= c.Width {
			axis[at], dates = '┬', cells.FillRight(dates, at)+p.Period.String()
		}
	}
	c.line(c.paint(dim, cells.FillLeft("0 └", axisWidth)+string(axis)))
	c.line(c.paint(dim, strings.Repeat(" ", axisWidth)+dates))
}
