package rollcall

import (
	"errors"

	"github.com/rollcall/rollcall/internal/importer"
	"github.com/rollcall/rollcall/internal/query"
	"github.com/rollcall/rollcall/internal/query/syntax"
	"github.com/rollcall/rollcall/internal/redisnet"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/store/local"
)

// Errors to test for with [errors.Is].
var (
	// ErrNoDatabase reports a directory or a cluster that holds no database.
	ErrNoDatabase = store.ErrNoDatabase
	// ErrNewerFormat reports a database that a later release wrote. It is left untouched.
	ErrNewerFormat = store.ErrNewerFormat
	// ErrUnreachable reports a node of a cluster that neither answered nor was replaced
	// in time. A write that fails with it may have happened, and is safe to repeat.
	ErrUnreachable = redisnet.ErrUnreachable
	// ErrLocked reports a directory that is open elsewhere.
	ErrLocked = local.ErrLocked
	// ErrClosed reports the use of a database after [DB.Close].
	ErrClosed = store.ErrClosed
	// ErrDiskFull reports a write that was refused to keep a reserve of free disk.
	ErrDiskFull = store.ErrDiskFull
	// ErrCorrupt reports stored data that fails its checks.
	ErrCorrupt = store.ErrCorrupt
	// ErrUnknownName reports an event or segment that does not exist.
	ErrUnknownName = query.ErrUnknownName
	// ErrExists reports a segment that [DB.Save] would overwrite.
	ErrExists = errors.New("already exists")
)

// A QueryError is a fault in a query. Its Column and Caret methods say where.
type QueryError = syntax.Error

// A RowError is a fault in an imported file, with its line and value.
type RowError = importer.RowError
