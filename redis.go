package rollcall

import (
	"context"

	"github.com/rollcall/rollcall/internal/migrate"
	"github.com/rollcall/rollcall/internal/redisnet"
)

// RedisOptions shape [DB.ImportRedis] and [DB.ExportRedis]. The zero value
// copies every key of every database, and overwrites no write.
type RedisOptions = migrate.Options

// A RedisReport counts keys by their [KeyOutcome], lists those that were not
// simply copied with the reason, and says which became which events.
type RedisReport = migrate.Report

// A KeyOutcome is what an import from Redis, or an export to it, did with a key.
type KeyOutcome = migrate.Outcome

// The outcomes.
const (
	KeyCopied    = migrate.Copied
	KeyReplaced  = migrate.Replaced
	KeyMerged    = migrate.Merged
	KeyDeleted   = migrate.Deleted
	KeyUnchanged = migrate.Unchanged
	// KeyKept means that the receiving side keeps what it has.
	KeyKept = migrate.Kept
	// KeyLeft is a key of a type that Rollcall does not have, or one that expired on the way.
	KeyLeft = migrate.Left
	// KeyFailed is a key that should have been copied, but could not be. The call goes on without it.
	KeyFailed = migrate.Failed
)

// IsRedisURL reports whether text is meant as the URL of a Redis or Valkey
// server. Such a text may hold a password, and should not be shown.
func IsRedisURL(text string) bool { return redisnet.IsURL(text) }

// ImportRedis copies the bitmaps, HyperLogLogs, strings, lists and expiry times
// of the Redis, Valkey or cluster at redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]
// (rediss:// for TLS), and indexes the events. It only reads there, and both sides
// may be in use. Which database db has selected does not matter.
//
// Calling it again catches up. It replaces keys that are unchanged here. Where
// both sides changed, it unions dated bitmaps that had no bits cleared here, and
// merges HyperLogLogs. It keeps and lists all others.
//
// Each key is stored whole or not at all. After an error the report says what
// was done, and another call goes on from there.
func (db *DB) ImportRedis(ctx context.Context, url string, opts RedisOptions) (RedisReport, error) {
	return migrate.Import(ctx, db.keyspace, db.timeline, url, opts)
}

// ExportRedis is the way back from [DB.ImportRedis]. Each key appears there whole
// or not at all, and one that is there already is kept unless opts.Replace is set.
// A key with users past 2^32, which Redis cannot hold, is listed as [KeyFailed].
func (db *DB) ExportRedis(ctx context.Context, url string, opts RedisOptions) (RedisReport, error) {
	return migrate.Export(ctx, db.keyspace, url, opts)
}
