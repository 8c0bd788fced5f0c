package calendar

import "time"

// A Unit is the length of a period.
type Unit string

// The units that [Periods] knows.
const (
	Daily   Unit = "day"
	Weekly  Unit = "week"
	Monthly Unit = "month"
)

// AllDays is every supported day.
var AllDays = Window{MinDay, MaxDay}

// Periods cuts the calendar into days, weeks or months.
type Periods struct {
	Unit      Unit
	WeekStart time.Weekday
}

// Containing returns the period of a valid day. The calendar's two ends may cut a week short.
func (p Periods) Containing(d Day) Window {
	switch p.Unit {
	case Weekly:
		first := d - Day(d.Weekday()-p.WeekStart+7)%7
		return Window{first, first + 6}.Intersect(AllDays)
	case Monthly:
		year, month, _ := d.Date()
		days, _ := Month(year, month)
		return days
	default:
		return Window{d, d}
	}
}

// Split returns in order the whole periods that share a day with the window.
func (p Periods) Split(w Window) (periods []Window) {
	w = w.Intersect(AllDays)
	for d := w.First; d <= w.Last; d = periods[len(periods)-1].Last + 1 {
		periods = append(periods, p.Containing(d))
	}
	return periods
}
