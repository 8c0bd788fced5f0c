package table

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall"
)

func queryColumn(name string) Column { return detailColumn(name, TypeText) }

// Series has a segment column if the series is by segment.
func Series(s rollcall.Series) *Table {
	t := New(TextColumn("period"), IntegerColumn("users"), flagColumn("complete"))
	bySegment := slices.ContainsFunc(s.Lines, func(line rollcall.SeriesLine) bool { return line.Segment != "" })
	if bySegment {
		t.Columns = append(t.Columns, TextColumn("segment"))
	}
	t.Columns = append(t.Columns, queryColumn("query"))
	for _, r := range s.Rows {
		cells := []Cell{Day(r.Period), Count(r.Users), flag(r.Complete)}
		if bySegment {
			cells = append(cells, Text(r.Segment))
		}
		t.Add(append(cells, Text(r.Query))...)
	}
	return t
}

// Retention has a row for each offset of each cohort.
func Retention(retention rollcall.Retention) *Table {
	t := New(TextColumn("cohort"), IntegerColumn("size"), IntegerColumn("offset"), IntegerColumn("users"), flagColumn("complete"),
		queryColumn("query"), queryColumn("cohort_query"))
	for _, r := range retention.Rows {
		t.Add(Day(r.Cohort), Count(r.Size), Count(r.Offset), Count(r.Users), flag(r.Complete), Text(r.Query), Text(r.CohortQuery))
	}
	return t
}

// Lifecycle has a row for each period.
func Lifecycle(l rollcall.Lifecycle) *Table {
	t := New(TextColumn("period"),
		IntegerColumn("new"), IntegerColumn("returning"), IntegerColumn("resurrected"), IntegerColumn("dormant"), flagColumn("complete"),
		queryColumn("new_query"), queryColumn("returning_query"), queryColumn("resurrected_query"), queryColumn("dormant_query"))
	for _, r := range l.Rows {
		t.Add(Day(r.Period),
			Count(r.New), Count(r.Returning), Count(r.Resurrected), Count(r.Dormant), flag(r.Complete),
			Text(r.Queries.New), Text(r.Queries.Returning), Text(r.Queries.Resurrected), Text(r.Queries.Dormant))
	}
	return t
}

// Stickiness has a row for each number of days.
func Stickiness(s rollcall.Stickiness) *Table {
	t := New(IntegerColumn("days"), IntegerColumn("users"), queryColumn("query"))
	for _, r := range s.Rows {
		t.Add(Count(r.Days), Count(r.Users), Text(r.Query))
	}
	return t
}

// Funnel has a row for each step.
func Funnel(f rollcall.Funnel) *Table {
	t := New(IntegerColumn("step"), TextColumn("event"), IntegerColumn("users"))
	for _, r := range f.Rows {
		t.Add(Count(r.Step), Text(r.Event), Count(r.Users))
	}
	return t
}

// User has a row for each event.
func User(u rollcall.User) *Table {
	t := New(TextColumn("event"), IntegerColumn("active_days"), TextColumn("first"), TextColumn("last"),
		IntegerColumn("current_streak"), IntegerColumn("longest_streak"), detailColumn("days", TypeList))
	for _, r := range u.Rows {
		days := make([]string, len(r.Days))
		for i, day := range r.Days {
			days[i] = day.String()
		}
		t.Add(Text(r.Event), Count(r.ActiveDays), DayIfAny(r.First), DayIfAny(r.Last), Count(r.CurrentStreak), Count(r.LongestStreak), Text(strings.Join(days, " ")))
	}
	return t
}

// UV has one row.
func UV(uv rollcall.UV) *Table {
	t := New(IntegerColumn("estimate"), DecimalColumn("standard_error"), IntegerColumn("keys"))
	standardError := Cell{strconv.FormatFloat(uv.StandardError, 'f', 2, 64), "±" + Count(int64(math.Ceil(uv.StandardError))).Pretty}
	t.Add(Count(uv.Estimate), standardError, Count(uv.Keys))
	return t
}
