package rollcall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rollcall/rollcall/internal/store/local"
)

var (
	// ErrNotEmpty reports a directory that [DB.Backup] or [Restore] will not write to.
	ErrNotEmpty = local.ErrNotEmpty
	// ErrNoBackup reports a directory that holds no whole backup.
	ErrNoBackup = local.ErrNoBackup

	errBackupNowhere = errors.New("a backup needs a directory")
	errBackupOfStore = fmt.Errorf("only a data directory can be backed up; copy a cluster's database to one instead: %w", errors.ErrUnsupported)
)

// BackupInfo says when a backup was taken, in which format, and its size and checksum.
type BackupInfo = local.BackupInfo

// Backup copies all databases of the directory into a new or empty one, while
// reads and writes go on. The copy is one consistent state, with every write
// acknowledged before the call. It shares no file with the source, and only its
// owner can read it. After an error, nothing of it is left.
func (db *DB) Backup(ctx context.Context, dir string) (BackupInfo, error) {
	if dir == "" {
		return BackupInfo{}, errBackupNowhere
	}
	embedded, ok := db.backend.(*local.Store)
	if !ok {
		return BackupInfo{}, errBackupOfStore
	}
	return embedded.Backup(ctx, dir)
}

// StreamBackup is [DB.Backup] to another process, which passes the bytes to [SaveBackup].
func (db *DB) StreamBackup(ctx context.Context, w io.Writer) (BackupInfo, error) {
	embedded, ok := db.backend.(*local.Store)
	if !ok {
		return BackupInfo{}, errBackupOfStore
	}
	return embedded.StreamBackup(ctx, w)
}

// SaveBackup makes a backup in a new or empty directory from what a call of [DB.StreamBackup]
// writes and returns. If that call's data directory is on this machine, dataDir names it.
func SaveBackup(dir, dataDir string, stream func(io.Writer) (BackupInfo, error)) (BackupInfo, error) {
	if dir == "" {
		return BackupInfo{}, errBackupNowhere
	}
	return local.SaveBackup(vfs.Default, dir, dataDir, stream)
}

// ZipBackup is [DB.Backup] as a zip archive, which unpacks to a directory for [Restore].
func (db *DB) ZipBackup(ctx context.Context, w io.Writer) (BackupInfo, error) {
	return local.ZipBackup(w, func(w io.Writer) (BackupInfo, error) { return db.StreamBackup(ctx, w) })
}

// Restore makes a new or empty directory into the database that a backup holds.
// It fails with [ErrCorrupt] unless the backup matches its checksum and the result
// passes [DB.Check]. Until then dir cannot be opened, and after an error it is as it was.
func Restore(ctx context.Context, backup, dir string, opts Options) (BackupInfo, error) {
	if backup == "" || dir == "" {
		return BackupInfo{}, errors.New("restoring needs the directory of a backup, and one for the data")
	}
	opts.Memory = cmp.Or(opts.Memory, DefaultMemory())
	return local.Restore(ctx, backup, dir, local.Options{Memory: opts.Memory, Logger: opts.Logger, FS: opts.fs}, func(restored string) error {
		db, err := Open(restored, opts)
		if err != nil {
			return err
		}
		faults, err := db.Check(ctx)
		if len(faults) > 0 {
			err = fmt.Errorf("%w: the backup in %s fails its check; fault 1 of %d: %s", ErrCorrupt, backup, len(faults), faults[0])
		}
		return errors.Join(err, db.Close())
	})
}
