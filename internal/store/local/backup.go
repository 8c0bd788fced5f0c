package local

import (
	"archive/zip"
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

	"github.com/rollcall/rollcall/internal/store"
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
func (s *Store) Backup(ctx context.Context, dir string) (BackupInfo, error) {
	return SaveBackup(s.home.FS, dir, s.home.dir, func(w io.Writer) (BackupInfo, error) { return s.StreamBackup(ctx, w) })
}

// A BackupStream writes a backup's data file, and describes it.
type BackupStream func(io.Writer) (BackupInfo, error)

// StreamBackup writes a backup's data file, while transactions go on.
func (s *Store) StreamBackup(ctx context.Context, w io.Writer) (info BackupInfo, err error) {
	// This puts the indexes on the disk too, which have no log.
	if err := s.checkpoint(); err != nil {
		return info, err
	}
	info = BackupInfo{Format: FormatVersion, Taken: s.clock().UTC().Truncate(time.Second)}
	sum := sha256.New()
	// The sum comes first, since a vfs.File may change what it is given.
	info.Bytes, err = s.shared.Load().disk.dump(ctx, io.MultiWriter(sum, w))
	info.SHA256 = hex.EncodeToString(sum.Sum(nil))
	return info, err
}

// SaveBackup makes a backup in a new or empty directory, outside dataDir if that is set.
func SaveBackup(fsys vfs.FS, dir, dataDir string, stream BackupStream) (info BackupInfo, err error) {
	if dataDir != "" && isWithin(dir, dataDir) {
		return info, fmt.Errorf("%s is inside the data directory: choose a place outside it", dir)
	}
	err = fillDirectory(fsys, dir, func() error {
		err := writeFile(fsys, dir, backupDataFile, func(file io.Writer) (err error) {
			info, err = stream(file)
			return err
		})
		if err != nil {
			return err
		}
		return writeFile(fsys, dir, backupInfoFile, func(file io.Writer) error { return json.NewEncoder(file).Encode(info) })
	})
	return info, err
}

// ZipBackup writes the files of a backup as an archive.
func ZipBackup(w io.Writer, stream BackupStream) (info BackupInfo, err error) {
	archive := zip.NewWriter(w)
	add := func(name string) (io.Writer, error) {
		header := &zip.FileHeader{Name: name, Modified: time.Now()}
		header.SetMode(0o600)
		return archive.CreateHeader(header)
	}
	file, err := add(backupDataFile)
	if err != nil {
		return info, err
	}
	if info, err = stream(file); err != nil {
		return info, err
	}
	if file, err = add(backupInfoFile); err != nil {
		return info, err
	}
	return info, errors.Join(json.NewEncoder(file).Encode(info), archive.Close())
}

// dump writes each key and its value, sized. One iterator sees one state.
func (d *disk) dump(ctx context.Context, w io.Writer) (size int64, err error) {
	out := bufio.NewWriterSize(w, backupBuffer)
	var pair []byte
	err = d.each(nil, nil, func(key, value []byte) error {
		pair = store.AppendSized(store.AppendSized(pair[:0], key), value)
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
