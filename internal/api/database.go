package api

import (
	"context"
	"io"
	"iter"

	"github.com/rollcall/rollcall"
)

// A Database is what commands work on: a [Local] one, or a server's. The methods
// that [rollcall.DB] has too are described there.
type Database interface {
	ParseDay(text string) (rollcall.Day, error)
	Settings() Settings
	Configure(context.Context, SettingsChange) (Settings, error)

	Count(ctx context.Context, query string) (uint64, error)
	Users(ctx context.Context, query string) iter.Seq2[string, error]
	WriteRoaring(ctx context.Context, w io.Writer, query string, wide bool) (bits int, err error)
	UV(ctx context.Context, subjects ...string) (rollcall.UV, error)
	User(ctx context.Context, id, subject string) (rollcall.User, error)
	Series(ctx context.Context, subject string, opts rollcall.SeriesOptions) (rollcall.Series, error)
	Retention(ctx context.Context, subject string, opts rollcall.RetentionOptions) (rollcall.Retention, error)
	Lifecycle(ctx context.Context, subject string, opts rollcall.LifecycleOptions) (rollcall.Lifecycle, error)
	Stickiness(ctx context.Context, subject string, opts rollcall.StickinessOptions) (rollcall.Stickiness, error)
	Funnel(ctx context.Context, subject string, opts rollcall.FunnelOptions) (rollcall.Funnel, error)
	EventsPage(ctx context.Context, offset, limit int) (page []rollcall.EventInfo, total int, err error)
	Memory(ctx context.Context, pattern string, limit int) (rollcall.Memory, error)

	Track(ctx context.Context, event string, day rollcall.Day, users ...string) (changed int, err error)
	Untrack(ctx context.Context, event string, day rollcall.Day, users ...string) (changed int, err error)
	Save(ctx context.Context, segment, query string, replace bool) (users uint64, err error)
	Forget(ctx context.Context, user string, opts rollcall.ForgetOptions) (rollcall.Forgotten, error)
	Trim(ctx context.Context, event string, before rollcall.Day) (rollcall.Trimmed, error)

	ImportFile(context.Context, io.Reader, ImportParams) (Imported, error)
	Export(ctx context.Context, w io.Writer, format rollcall.ExportFormat, names ...string) (rollcall.ExportSummary, error)
	CopyFromRedis(context.Context, RedisRequest) (rollcall.RedisReport, error)
	CopyToRedis(context.Context, RedisRequest) (rollcall.RedisReport, error)
	StreamBackup(context.Context, io.Writer) (rollcall.BackupInfo, error)

	UpdateIndexes(ctx context.Context, events ...string) error
	Repair(context.Context) error
	Compact(context.Context) error
	Check(context.Context) (faults []string, err error)
}
