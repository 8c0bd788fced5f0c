package report

import "fmt"

// Limits, which bound the time and memory that one request can take.
const (
	// MaxPeriods limits the periods of a report, and every number of days or
	// periods among its options. As days it is 27 years.
	MaxPeriods = 10_000
	// MaxCells limits the rows of a report, and a funnel's steps times its days.
	// It allows ten years of daily cohorts, followed for a month each.
	MaxCells = 200_000
	// MaxQueryBytes limits the queries of a report's cells together, each of which repeats the filter.
	MaxQueryBytes = 128 << 20
	// MaxSegments limits the lines of a series. It allows one for each country.
	MaxSegments = 250
	// MaxPrefixKeys limits the keys among which a series finds its largest
	// segments, since writers wait while it looks.
	MaxPrefixKeys = 100_000
	// MaxSteps limits the steps of a funnel, the first included.
	MaxSteps = 16
	// MaxUserEvents limits the events in which a user is looked for at once.
	MaxUserEvents = 1000
)

// An Error is a request that no report can answer: a bad option, or one past a limit.
type Error struct{ Cause string }

// Error returns the cause.
func (e *Error) Error() string { return e.Cause }

func refuse(format string, args ...any) error { return &Error{fmt.Sprintf(format, args...)} }

func checkRange(option string, value, least, most int) error {
	if value < least || value > most {
		return refuse("%s is %d, but must be from %d to %d", option, value, least, most)
	}
	return nil
}

func checkCells(cells int, remedy string) error {
	if cells > MaxCells {
		return refuse("the report has %d cells, and the limit is %d: shorten the window, or %s", cells, MaxCells, remedy)
	}
	return nil
}

// checkQueries refuses that many cells, if their queries are too long. Each holds the filter and the names.
func (p *plan) checkQueries(cells int, names ...string) error {
	each := len(p.whereText)
	for _, name := range names {
		each += len(name)
	}
	if cells*each > MaxQueryBytes {
		return refuse("the queries of the report's %d cells take more than %d MiB: save the filter as a segment, or shorten the window", cells, MaxQueryBytes>>20)
	}
	return nil
}
