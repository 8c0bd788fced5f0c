package calendar

import (
	"fmt"
	"strings"
	"time"
)

// ParseDay reads a day written as 2019-01-01, 2019-1-1, 2019/01/01 or 20190101.
func ParseDay(text string) (Day, error) {
	day, shaped, err := parseDay(text)
	if !shaped {
		return 0, refuse(text, "a day", "write it as YYYY-MM-DD")
	}
	return day, err
}

// ParsePeriod reads a day as ParseDay does, a month (2019-01), a year (2019)
// or an ISO week (2019-W03).
func ParsePeriod(text string) (Window, error) {
	if day, shaped, err := parseDay(text); shaped {
		return Window{day, day}, err
	}
	rest, field := cutDigits(text)
	if rest == "" && len(field) == len("YYYY") {
		return parseYear(text)
	}
	if len(rest) > len("YYYY") && isField(field) {
		stray, year := cutDigits(rest[:4])
		switch mark := rest[4:]; {
		case stray != "":
		case len(mark) == 1 && isSeparator(mark[0]):
			return parseMonth(text, number(year), time.Month(number(field)))
		case strings.EqualFold(strings.TrimPrefix(mark, "-"), "W"):
			return parseWeek(text, number(year), number(field))
		}
	}
	return Window{}, refuse(text, "a date",
		"write a day (2019-01-31), a month (2019-01), a year (2019) or a week (2019-W03)")
}

// parseDay gives an error only for text that is shaped like a day.
func parseDay(text string) (day Day, shaped bool, err error) {
	var written writtenDate
	if !written.scan(text) || written.prefix != "" {
		return 0, false, nil
	}
	year, month, dayOfMonth := written.date()
	day, ok := Date(year, month, dayOfMonth)
	if !ok {
		return 0, true, refuse(text, "a day", whyNoDate(year, month, dayOfMonth))
	}
	return day, true, nil
}

func parseYear(text string) (Window, error) {
	days, ok := Year(number(text))
	if !ok {
		return Window{}, refuse(text, "a supported year", yearRange())
	}
	return days, nil
}

func parseMonth(text string, year int, month time.Month) (Window, error) {
	days, ok := Month(year, month)
	if !ok {
		return Window{}, refuse(text, "a month", whyNoDate(year, month, 1))
	}
	return days, nil
}

func parseWeek(text string, year, week int) (Window, error) {
	if days, ok := ISOWeek(year, week); ok {
		return days, nil
	}
	cause := yearRange()
	if days, ok := Year(year); ok {
		cause = fmt.Sprintf("the weeks of %d run from W01 to W%d", year, isoWeeksIn(days))
	}
	return Window{}, refuse(text, "a week", cause)
}

// whyNoDate explains arguments that Date refused.
func whyNoDate(year int, month time.Month, day int) string {
	switch {
	case !validYear(year):
		return yearRange()
	case !validMonth(month):
		return "months run from 1 to 12"
	case day < 1:
		return "the days of a month start at 1"
	default:
		return fmt.Sprintf("%s %d has %d days", month, year, daysIn(year, month))
	}
}

func yearRange() string { return fmt.Sprintf("years run from %d to %d", minYear, maxYear) }

func refuse(text, wanted, cause string) error {
	// The text may be a whole field of a damaged file.
	const longestShown = 40
	if len(text) > longestShown {
		text = strings.ToValidUTF8(text[:longestShown], "") + "…"
	}
	return fmt.Errorf("%q is not %s: %s", text, wanted, cause)
}
