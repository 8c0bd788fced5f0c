package rollcall

import (
	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/report"
)

// Per is the length of a report's periods. A week starts on [Config.WeekStart].
type Per = calendar.Unit

// The values of Per, which are "day", "week" and "month".
const (
	PerDay   = calendar.Daily
	PerWeek  = calendar.Weekly
	PerMonth = calendar.Monthly
)

// A Cohort says which of a period's users [DB.Retention] follows.
type Cohort = report.Cohort

const (
	// CohortFirst ("first") is those who were first ever active in the period.
	CohortFirst = report.CohortFirst
	// CohortAny ("any") is all who were active in it.
	CohortAny = report.CohortAny
)

// Defaults and limits of reports.
const (
	// DefaultSegments is the lines of a series by segment.
	DefaultSegments = report.DefaultSegments
	// DefaultWithin is the days that a user has to finish a funnel.
	DefaultWithin = report.DefaultWithin
	// MaxPeriods limits the periods of a report, and every number of days or periods among its options.
	MaxPeriods = report.MaxPeriods
	// MaxCells limits the rows of a report, and a funnel's steps times its days.
	MaxCells = report.MaxCells
	// MaxSegments limits the lines of a series.
	MaxSegments = report.MaxSegments
	// MaxSteps limits the steps of a funnel, the first included.
	MaxSteps = report.MaxSteps
)

type (
	// A ReportError is a bad option, or a request past a limit.
	ReportError = report.Error
	// Coverage is part of each report: its Event and Window, the event's History, and the days that are Missing.
	Coverage = report.Coverage
	// A DayRange is the days from First to Last.
	DayRange = report.DayRange

	// SeriesOptions are Per, Rolling, Where, By and Limit. The zero value counts each day's users.
	SeriesOptions = report.SeriesOptions
	// A Series is the result of [DB.Series].
	Series = report.Series
	// A SeriesRow is the users of one period and segment.
	SeriesRow = report.SeriesRow
	// A SeriesLine is the average of one segment's complete periods.
	SeriesLine = report.SeriesLine

	// RetentionOptions are Per, Cohort, Return, Unbounded, Periods and Where. The
	// zero value follows each day's new users for 30 days.
	RetentionOptions = report.RetentionOptions
	// A Retention is the result of [DB.Retention].
	Retention = report.Retention
	// A RetentionRow is one offset of one cohort.
	RetentionRow = report.RetentionRow
	// A RetentionAverage adds up the complete rows of one offset.
	RetentionAverage = report.RetentionAverage

	// LifecycleOptions are Per and Where.
	LifecycleOptions = report.LifecycleOptions
	// A Lifecycle is the result of [DB.Lifecycle].
	Lifecycle = report.Lifecycle
	// A LifecycleRow is the users at each stage in one period.
	LifecycleRow = report.LifecycleRow
	// A LifecycleAverage is the mean of the complete periods.
	LifecycleAverage = report.LifecycleAverage
	// Stages holds a value for each of New, Returning, Resurrected and Dormant.
	Stages[T uint64 | float64 | string] = report.Stages[T]

	// StickinessOptions are Where alone.
	StickinessOptions = report.StickinessOptions
	// A Stickiness is the result of [DB.Stickiness].
	Stickiness = report.Stickiness
	// A StickinessRow is the users who were active on exactly so many days.
	StickinessRow = report.StickinessRow

	// FunnelOptions are Steps, Within and Where.
	FunnelOptions = report.FunnelOptions
	// A Funnel is the result of [DB.Funnel].
	Funnel = report.Funnel
	// A FunnelRow is the users who reached one step.
	FunnelRow = report.FunnelRow

	// A User is the result of [DB.User].
	User = report.User
	// A UserRow is one user's days and streaks in one event.
	UserRow = report.UserRow
)
