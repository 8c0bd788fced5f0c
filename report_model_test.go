package rollcall

import (
	"maps"
	"slices"
	"time"
)

// Bounds beyond every day.
const (
	dawn Day = -1 << 20
	doom Day = 1 << 20
)

// reportModel answers reports from their definitions, one user at a time.
type reportModel struct {
	*model
	today     Day
	weekStart time.Weekday
	passes    func(id string) bool // the filter
}

func (m reportModel) periodAround(per Per, day Day) DayRange {
	starts := func(d Day) bool {
		return per == PerDay || per == PerWeek && d.Weekday() == m.weekStart || per == PerMonth && d.Time().Day() == 1
	}
	period := DayRange{First: day, Last: day}
	for !starts(period.First) {
		period.First--
	}
	for !starts(period.Last + 1) {
		period.Last++
	}
	return period
}

func (m reportModel) periods(per Per, w DayRange) (periods []DayRange) {
	for day := w.First; day <= w.Last; day = periods[len(periods)-1].Last + 1 {
		periods = append(periods, m.periodAround(per, day))
	}
	return periods
}

func (m reportModel) during(event string, w DayRange) users {
	return m.active(event, w.First, w.Last, 1).where(m.passes)
}

func (m reportModel) firstDuring(event string, w DayRange) users {
	earlier := m.active(event, dawn, w.First-1, 1)
	return m.during(event, w).where(func(id string) bool { return !earlier[id] && !m.before[event][id] })
}

func (m reportModel) history(event string) DayRange {
	history := DayRange{First: doom, Last: dawn}
	for day, active := range m.events[event] {
		if len(active) > 0 {
			history = DayRange{First: min(history.First, day), Last: max(history.Last, day)}
		}
	}
	return history
}

func (m reportModel) complete(event string, w DayRange) bool {
	history := m.history(event)
	return w.Last < m.today && w.First >= history.First && w.Last <= history.Last
}

func (m reportModel) coverage(event string, per Per, w DayRange) Coverage {
	w = DayRange{First: m.periodAround(per, w.First).First, Last: m.periodAround(per, w.Last).Last}
	c := Coverage{Event: event, Window: w, History: new(m.history(event)), Missing: []DayRange{}}
	for day := w.First; day <= min(w.Last, m.today); day++ {
		switch last := len(c.Missing) - 1; {
		case len(m.events[event][day]) > 0:
		case last >= 0 && c.Missing[last].Last == day-1:
			c.Missing[last].Last = day
		default:
			c.Missing = append(c.Missing, DayRange{First: day, Last: day})
		}
	}
	return c
}

func (u users) countWhere(keep func(id string) bool) (n uint64) {
	for id := range u {
		if keep(id) {
			n++
		}
	}
	return n
}

func (m reportModel) series(event string, w DayRange, opts SeriesOptions, segments []string) (rows []SeriesRow) {
	for _, segment := range segments {
		for _, period := range m.periods(opts.Per, w) {
			days := DayRange{First: period.First - Day(max(opts.Rolling-1, 0)), Last: period.Last}
			count := m.during(event, days).countWhere(func(id string) bool { return segment == "" || m.segments[segment][id] })
			rows = append(rows, SeriesRow{Period: period.First, Users: count, Complete: m.complete(event, days), Segment: segment})
		}
	}
	return rows
}

func (m reportModel) lifecycle(event string, w DayRange, per Per) (rows []LifecycleRow) {
	for _, period := range m.periods(per, w) {
		now, before, fresh := m.during(event, period), m.during(event, m.periodAround(per, period.First-1)), m.firstDuring(event, period)
		rows = append(rows, LifecycleRow{Period: period.First, Complete: m.complete(event, period), Stages: Stages[uint64]{
			New:         uint64(len(fresh)),
			Returning:   now.countWhere(func(id string) bool { return before[id] }),
			Resurrected: now.countWhere(func(id string) bool { return !before[id] && !fresh[id] }),
			Dormant:     before.countWhere(func(id string) bool { return !now[id] }),
		}})
	}
	return rows
}

func (m reportModel) retention(event string, w DayRange, opts RetentionOptions) (rows []RetentionRow) {
	end := max(w.Last, m.history(event).Last, m.history(opts.Return).Last)
	returned := map[DayRange]users{}
	for _, entry := range m.periods(opts.Per, w) {
		cohort := m.during(event, entry)
		if opts.Cohort == CohortFirst {
			cohort = m.firstDuring(event, entry)
		}
		for offset, period := 0, entry; offset <= opts.Periods && period.First <= end; offset++ {
			if days := period; returned[period] == nil {
				if opts.Unbounded {
					days.Last = doom
				}
				returned[period] = m.during(opts.Return, days)
			}
			back := returned[period]
			rows = append(rows, RetentionRow{
				Cohort: entry.First, Size: uint64(len(cohort)), Offset: offset,
				Users:    cohort.countWhere(func(id string) bool { return back[id] }),
				Complete: m.complete(event, entry) && m.complete(opts.Return, period),
			})
			period = m.periodAround(opts.Per, period.Last+1)
		}
	}
	return rows
}

func (m reportModel) daysOf(id, event string, w DayRange) []Day {
	days := []Day{}
	for day := w.First; day <= w.Last; day++ {
		if m.events[event][day][id] {
			days = append(days, day)
		}
	}
	return days
}

func (m reportModel) stickiness(event string, w DayRange) []StickinessRow {
	rows := make([]StickinessRow, w.Last-w.First+1)
	for i := range rows {
		rows[i].Days = i + 1
	}
	for id := range m.during(event, w) {
		rows[len(m.daysOf(id, event, w))-1].Users++
	}
	return rows
}

// funnel follows every entry of every user, taking each step as early as it can.
func (m reportModel) funnel(event string, w DayRange, steps []string, within int) []uint64 {
	reached := make([]uint64, 1+len(steps))
	for id := range m.during(event, w) {
		best := 0
		for _, entry := range m.daysOf(id, event, w) {
			taken := 0
			for day := entry; day <= entry+Day(within); day++ {
				for taken < len(steps) && m.events[steps[taken]][day][id] {
					taken++
				}
			}
			best = max(best, taken)
		}
		for step := range best + 1 {
			reached[step]++
		}
	}
	return reached
}

func (m reportModel) user(id, event string, w DayRange) UserRow {
	days := m.daysOf(id, event, w)
	row := UserRow{Event: event, ActiveDays: len(days), Days: days, Window: &w}
	streakTo := func(day Day) (n int) {
		for slices.Contains(days, day-Day(n)) {
			n++
		}
		return n
	}
	for _, day := range days {
		row.First, row.Last = &days[0], &day
		row.LongestStreak = max(row.LongestStreak, streakTo(day))
	}
	if row.CurrentStreak = streakTo(m.today); row.CurrentStreak == 0 {
		row.CurrentStreak = streakTo(m.today - 1)
	}
	return row
}

func (m reportModel) userInAllEvents(id string) []UserRow {
	rows := []UserRow{}
	for _, event := range slices.Sorted(maps.Keys(m.events)) {
		if row := m.user(id, event, m.history(event)); row.ActiveDays > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}
