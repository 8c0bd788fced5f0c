package api

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/access"
)

// Local is a [Database] that this process has open.
type Local struct{ *rollcall.DB }

var _ Database = Local{}

// configuring keeps two changes of different settings from undoing each other.
var configuring sync.Mutex

// Settings returns the directory's settings.
func (l Local) Settings() Settings { return SettingsOf(l.Config()) }

// Configure changes some settings, and returns them all.
func (l Local) Configure(_ context.Context, change SettingsChange) (Settings, error) {
	configuring.Lock()
	defer configuring.Unlock()
	config, err := change.Apply(l.Config())
	if err != nil {
		return Settings{}, err
	}
	return SettingsOf(config), l.SetConfig(config)
}

// ImportFile stores a file. For a dry run there is [Preview].
func (l Local) ImportFile(ctx context.Context, r io.Reader, p ImportParams) (Imported, error) {
	return readFile(p, l.Config().TimeZone, func(opts rollcall.ImportOptions) (rollcall.ImportSummary, error) {
		return l.Import(ctx, r, p.Name, opts)
	})
}

// Preview says what a directory in a time zone would store of a file. Nil is the system's zone.
func Preview(ctx context.Context, r io.Reader, p ImportParams, zone *time.Location, memory int64) (Imported, error) {
	return readFile(p, zone, func(opts rollcall.ImportOptions) (rollcall.ImportSummary, error) {
		return rollcall.PreviewImport(ctx, r, p.Name, opts, memory)
	})
}

func readFile(p ImportParams, zone *time.Location, read func(rollcall.ImportOptions) (rollcall.ImportSummary, error)) (Imported, error) {
	opts, err := p.Options(zone)
	if err != nil {
		return Imported{}, err
	}
	summary, err := read(opts)
	if err != nil {
		return Imported{}, err
	}
	if summary.Rows > 0 && summary.Imported() == 0 {
		return Imported{}, fmt.Errorf("%s: no usable row has a user in column %q; choose another with --user", p.Name, summary.UserColumn)
	}
	return importedOf(p.Name, summary), nil
}

// CopyFromRedis is [rollcall.DB.ImportRedis].
func (l Local) CopyFromRedis(ctx context.Context, r RedisRequest) (rollcall.RedisReport, error) {
	return r.run(ctx, l.ImportRedis)
}

// CopyToRedis is [rollcall.DB.ExportRedis].
func (l Local) CopyToRedis(ctx context.Context, r RedisRequest) (rollcall.RedisReport, error) {
	return r.run(ctx, l.ExportRedis)
}

type redisCopy func(ctx context.Context, url string, opts rollcall.RedisOptions) (rollcall.RedisReport, error)

func (r RedisRequest) run(ctx context.Context, transfer redisCopy) (_ rollcall.RedisReport, err error) {
	if r.Options.TLS, err = access.Trusting(r.Authorities); err != nil {
		return rollcall.RedisReport{}, err
	}
	return transfer(ctx, r.URL, r.Options)
}
