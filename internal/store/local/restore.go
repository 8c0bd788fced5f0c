package local

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rollcall/rollcall/internal/store"
)

// restoringDir holds a restored database until it has passed its check.
const restoringDir = "restoring"

// ErrNoBackup reports a directory that holds no whole backup.
var ErrNoBackup = errors.New("no Rollcall backup")

// Restore makes a new or empty directory into the database of a backup. It builds
// that aside, and moves it into place once check, which may open it, has passed.
func Restore(ctx context.Context, backup, dir string, opts Options, check func(dir string) error) (BackupInfo, error) {
	opts.FS, opts.Logger = cmp.Or(opts.FS, vfs.Default), cmp.Or(opts.Logger, slog.Default())
	fsys := opts.FS
	info, err := readBackupInfo(fsys, backup)
	if err != nil {
		return info, err
	}
	data, aside := fsys.PathJoin(backup, backupDataFile), fsys.PathJoin(dir, restoringDir)
	return info, fillDirectory(fsys, dir, func() error {
		if err := verifyBackup(ctx, fsys, data, info); err != nil {
			return err
		}
		if err := loadBackup(ctx, data, aside, opts); err != nil {
			return err
		}
		if err := check(aside); err != nil {
			return err
		}
		// The format file makes it a database, so that moves last.
		for _, name := range []string{pebbleDir, formatFile} {
			if err := fsys.Rename(fsys.PathJoin(aside, name), fsys.PathJoin(dir, name)); err != nil {
				return err
			}
			if err := syncDirectory(fsys, dir); err != nil {
				return err
			}
		}
		_ = fsys.RemoveAll(aside) // It is empty, and the database may be in use by now.
		return nil
	})
}

func readBackupInfo(fsys vfs.FS, dir string) (info BackupInfo, err error) {
	const maxInfoBytes = 64 << 10
	path := fsys.PathJoin(dir, backupInfoFile)
	err = readFile(fsys, path, func(r io.Reader) error {
		if json.NewDecoder(io.LimitReader(r, maxInfoBytes)).Decode(&info) != nil || info.Format < 1 {
			return fmt.Errorf("%w: %s does not describe a backup", store.ErrCorrupt, path)
		}
		return nil
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		names, _ := listContents(fsys, dir)
		if slices.Contains(names, unfinishedFile) {
			return info, fmt.Errorf("%w in %s: it has not finished, and may have been interrupted", ErrNoBackup, dir)
		}
		return info, fmt.Errorf("%w in %s", ErrNoBackup, dir)
	case err == nil && info.Format > FormatVersion:
		return info, fmt.Errorf("%s was %w (format %d; this one reads up to %d): upgrade to restore it",
			dir, store.ErrNewerFormat, info.Format, FormatVersion)
	}
	return info, err
}

func readFile(fsys vfs.FS, path string, read func(io.Reader) error) error {
	file, err := fsys.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(read(file), file.Close())
}

// verifyBackup comes before any parsing, so that a damaged length is never believed.
func verifyBackup(ctx context.Context, fsys vfs.FS, path string, want BackupInfo) error {
	err := readFile(fsys, path, func(r io.Reader) (err error) {
		sum, size := sha256.New(), int64(0)
		for err == nil {
			n, readErr := io.CopyN(sum, r, backupBuffer)
			size, err = size+n, cmp.Or(ctx.Err(), readErr)
		}
		switch {
		case !errors.Is(err, io.EOF):
			return err
		case size != want.Bytes:
			return fmt.Errorf("%w: %s has %d bytes, and should have %d", store.ErrCorrupt, path, size, want.Bytes)
		case hex.EncodeToString(sum.Sum(nil)) != want.SHA256:
			return fmt.Errorf("%w: %s does not match its checksum", store.ErrCorrupt, path)
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %s is missing", store.ErrCorrupt, path)
	}
	return err
}

func loadBackup(ctx context.Context, path, dir string, opts Options) error {
	if err := createDirectory(opts.FS, dir); err != nil {
		return err
	}
	h, err := claim(dir, opts)
	if err != nil {
		return err
	}
	d, err := h.openDisk(nil)
	if err != nil {
		return errors.Join(err, h.lock.Close())
	}
	err = readFile(opts.FS, path, func(r io.Reader) error { return d.load(ctx, bufio.NewReaderSize(r, backupBuffer)) })
	return errors.Join(err, d.close(store.ErrClosed), h.lock.Close())
}

// load is the inverse of dump.
func (d *disk) load(ctx context.Context, in *bufio.Reader) error {
	out := sortedWriter{disk: d}
	defer out.discard()
	key, value := []byte{}, []byte{} // A nil value would delete its key.
	for ctx.Err() == nil {
		if _, err := in.Peek(1); errors.Is(err, io.EOF) {
			return out.commit(pebble.Sync)
		}
		if err := cmp.Or(readSized(in, &key), readSized(in, &value)); err != nil {
			return fmt.Errorf("reading the backup: %w", err)
		}
		if out.set(key, value); out.size > maxTableBytes {
			if err := out.commit(pebble.Sync); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func readSized(in *bufio.Reader, into *[]byte) error {
	const maxSize = 1 << 32 // Pebble's limit.
	size, err := binary.ReadUvarint(in)
	if err != nil || size >= maxSize {
		return cmp.Or(err, store.ErrCorrupt)
	}
	*into = slices.Grow((*into)[:0], int(size))[:size]
	_, err = io.ReadFull(in, *into)
	return err
}
