package rollcall

import (
	"context"

	"github.com/rollcall/rollcall/internal/report"
)

func (db *DB) reporter() report.Reporter {
	return report.Reporter{Scope: db.scope(), WeekStart: db.config.Load().WeekStart}
}

// Series counts the users of each day, week or month.
//
// The subject of this and every other report is an event and a window, as in
// "login[2019]", or an event alone for all of its days. A fault in the subject,
// in a name or in a filter is a [*QueryError]. A bad option, or a request past
// a limit, is a [*ReportError].
func (db *DB) Series(ctx context.Context, subject string, opts SeriesOptions) (Series, error) {
	return db.reporter().Series(ctx, subject, opts)
}

// Retention counts how many of each period's cohort came back in each later period.
func (db *DB) Retention(ctx context.Context, subject string, opts RetentionOptions) (Retention, error) {
	return db.reporter().Retention(ctx, subject, opts)
}

// Lifecycle counts the new, returning, resurrected and dormant users of each period.
func (db *DB) Lifecycle(ctx context.Context, subject string, opts LifecycleOptions) (Lifecycle, error) {
	return db.reporter().Lifecycle(ctx, subject, opts)
}

// Stickiness counts the users who were active on exactly one day of the window, on two, and so on.
func (db *DB) Stickiness(ctx context.Context, subject string, opts StickinessOptions) (Stickiness, error) {
	return db.reporter().Stickiness(ctx, subject, opts)
}

// Funnel counts the users who did the subject in its window, and then each of
// the steps, on the day of the one before or later.
func (db *DB) Funnel(ctx context.Context, subject string, opts FunnelOptions) (Funnel, error) {
	return db.reporter().Funnel(ctx, subject, opts)
}

// User returns the days on which a user was active, with streaks. An empty
// subject stands for every event, and reads the name of every key. An id that
// was never seen is no error: it has no days.
func (db *DB) User(ctx context.Context, id, subject string) (User, error) {
	if err := validateID(id); err != nil {
		return User{}, &ReportError{Cause: err.Error()}
	}
	return db.reporter().User(ctx, id, subject)
}
