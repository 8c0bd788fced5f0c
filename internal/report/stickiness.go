package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/internal/bitmap"
)

// StickinessOptions shape a [Stickiness].
type StickinessOptions struct {
	// Where is a query. Only its users count.
	Where string
}

// A Stickiness sorts a window's users by the number of days on which they were active.
type Stickiness struct {
	Coverage
	Complete bool `json:"complete"`
	// Rows has an entry for each number of days, from 1 to the window's length.
	Rows []StickinessRow `json:"rows"`
	// Users is how many were active at all, and AverageDays on how many days.
	Users       uint64  `json:"users"`
	AverageDays float64 `json:"average_days"`
}

// A StickinessRow says how many users were active on exactly so many days.
type StickinessRow struct {
	Days  int    `json:"days"`
	Users uint64 `json:"users"`
	// Query describes the users.
	Query string `json:"query"`
}

// Stickiness counts the users who were active on one day of the window, on two, and so on.
func (r Reporter) Stickiness(ctx context.Context, subject string, opts StickinessOptions) (Stickiness, error) {
	var j stickinessJob
	if err := r.run(ctx, request{subject: subject, where: opts.Where}, &j); err != nil {
		return Stickiness{}, err
	}
	return j.report, nil
}

type stickinessJob struct{ report Stickiness }

func (j *stickinessJob) prepare(p *plan) (left pass, err error) {
	if err := p.checkQueries(len(p.periods), p.quoted, p.quoted); err != nil {
		return pass{}, err
	}
	j.report = Stickiness{Coverage: p.coverage(p.window), Complete: p.complete(p.window)}
	days := p.activeDaily(p.window)
	left = pass{cells: len(days) + 1, users: days, newCounter: func() counter { return stickinessCounter(days) }}
	left.filter, err = p.filter(p.window)
	return left, err
}

func stickinessCounter(days []union) counter {
	var tally bitmap.Tally
	var buffers [bitmap.TallyBatch]bitmap.Accumulator
	var shards [bitmap.TallyBatch]*bitmap.Shard
	return func(r *reader, cells []uint64) {
		tally.Reset()
		for batch := range slices.Chunk(days, len(shards)) {
			for i, users := range batch {
				shards[i] = r.readFiltered(&buffers[i], users)
			}
			tally.Add(shards[:len(batch)]...)
		}
		tally.Histogram(cells)
	}
}

func (j *stickinessJob) finish(p *plan, counts []uint64) {
	active, userDays := p.text(p.window), uint64(0)
	for days := 1; days < len(counts); days++ {
		text := fmt.Sprintf("atleast(%d, %s) and not atleast(%d, %[2]s)%[4]s", days, active, days+1, p.whereText)
		j.report.Rows = append(j.report.Rows, StickinessRow{Days: days, Users: counts[days], Query: text})
		j.report.Users += counts[days]
		userDays += uint64(days) * counts[days]
	}
	j.report.AverageDays = ratio(userDays, j.report.Users)
}
