package chart

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/internal/calendar"
)

const (
	monthLabel = "2006 Jan "
	monthDays  = 31
)

// Calendar draws a row for each month of the window, with the active days filled in. Those ascend.
func (c Canvas) Calendar(active []calendar.Day, w calendar.Window) {
	width := 2
	if len(monthLabel)+width*monthDays > c.Width {
		width = 1
	}
	numbers := "1"
	for day := 5; day < monthDays; day += 5 {
		numbers = cells.FillRight(numbers, (day-1)*width) + strconv.Itoa(day)
	}
	c.line(c.paint(dim, strings.Repeat(" ", len(monthLabel))+numbers))
	for _, month := range (calendar.Periods{Unit: calendar.Monthly}).Split(w) {
		var row strings.Builder
		for day := month.First; day <= month.Last; day++ {
			switch _, on := slices.BinarySearch(active, day); {
			case !w.Contains(day):
				row.WriteString(" ")
			case on:
				row.WriteString(c.paint(palette[0], "■"))
			default:
				row.WriteString(c.paint(dim, "·"))
			}
			row.WriteString(strings.Repeat(" ", width-1))
		}
		c.line(c.paint(dim, month.First.Time().Format(monthLabel)) + row.String())
	}
}
