package local

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// A backup is every Pebble key and value at one instant, which is a state that
// a crash could have left. Unlike a copy of Pebble's files, it holds nothing
// that was deleted, and damage in the source fails it instead of entering it.
const (
	backupDataFile = "data"
	// backupInfoFile is written last, so only a whole backup has one.
	backupInfoFile = "BACKUP"
	backupBuffer   = 1 << 20
)

// BackupInfo describes a backup. It is stored in it as JSON.
type BackupInfo struct {
	// Format is that of the directory that it was taken from.
	Format int       `json:"format"`
	Taken  time.Time `json:"taken"`
	// Bytes and SHA256 are the size and the checksum of its data file.
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Backup copies the store into a new or empty directory, while transactions go on.
func (s *Store) Backup(ctx context.Context, dir string) (info BackupInfo, err error) {
	if isWithin(dir, s.disk.dir) {
		return info, fmt.Errorf("%s is inside the data directory: choose a place outside it", dir)
	}
	fsys := s.disk.fs
	err = fillDirectory(fsys, dir, func() error {
		// This puts the indexes on the disk too, which have no log.
		if err := s.checkpoint(); err != nil {
			return err
		}
		info = BackupInfo{Format: FormatVersion, Taken: s.clock().UTC().Truncate(time.Second)}
		sum := sha256.New()
		err := writeFile(fsys, dir, backupDataFile, func(file io.Writer) (err error) {
			// The sum comes first, since a vfs.File may change what it is given.
			info.Bytes, err = s.disk.dump(ctx, io.MultiWriter(sum, file))
			return err
		})
		if err != nil {
			return err
		}
		info.SHA256 = hex.EncodeToString(sum.Sum(nil))
		return writeFile(fsys, dir, backupInfoFile, func(file io.Writer) error { return json.NewEncoder(file).Encode(info) })
	})
	return info, err
}

// dump writes each key and its value, sized. One iterator sees one state.
func (d *disk) dump(ctx context.Context, w io.Writer) (size int64, err error) {
	out := bufio.NewWriterSize(w, backupBuffer)
	var pair []byte
	err = d.each(nil, nil, func(key, value []byte) error {
		pair = appendSized(appendSized(pair[:0], key), value)
		n, err := out.Write(pair)
		size += int64(n)
		return errors.Join(err, ctx.Err())
	})
	if err != nil {
		return 0, err
	}
	return size, out.Flush()
}

// writeFile makes a private file, which gets its name once it is whole and durable.
func writeFile(fsys vfs.FS, dir, name string, fill func(io.Writer) error) error {
	const bytesPerSync = 1 << 20 // Writing back as we go keeps the final sync from stalling the log's.
	path := fsys.PathJoin(dir, name)
	file, err := fsys.Create(path+".tmp", vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	file = vfs.NewSyncingFile(file, vfs.SyncingFileOptions{BytesPerSync: bytesPerSync})
	if err = makePrivate(fsys, path+".tmp"); err == nil {
		err = fill(file)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := fsys.Rename(path+".tmp", path); err != nil {
		return err
	}
	return syncDirectory(fsys, dir)
}

func isWithin(path, dir string) bool {
	path, pathErr := filepath.Abs(path)
	dir, dirErr := filepath.Abs(dir)
	relative, err := filepath.Rel(dir, path)
	return errors.Join(pathErr, dirErr, err) == nil && filepath.IsLocal(relative)
}
