package local

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// unfinishedFile marks a directory that a backup or a restore is filling, or was when it died.
const unfinishedFile = "UNFINISHED"

// ErrNotEmpty reports a directory that a backup or a restore will not write to.
var ErrNotEmpty = errors.New("not empty")

// fillDirectory lets fill write to a new or empty directory that nobody else is
// filling. If that fails, the directory is left as it was found.
func fillDirectory(fsys vfs.FS, dir string, fill func() error) error {
	names, err := listContents(fsys, dir)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return err
	}
	if len(names) > 0 {
		return errNotEmpty(dir, names)
	}
	if err := fsys.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	marker := fsys.PathJoin(dir, unfinishedFile)
	lock, err := fsys.Lock(marker)
	if err != nil {
		return fmt.Errorf("claiming %s: %w", dir, err)
	}
	err = errors.Join(fillClaimed(fsys, dir, fill), lock.Close(), fsys.Remove(marker))
	if err != nil && isNew {
		_ = fsys.Remove(dir) // Fails if someone else has put files there.
	}
	return err
}

func fillClaimed(fsys vfs.FS, dir string, fill func() error) error {
	// Another process may have come between the first look and the claim.
	names, err := listContents(fsys, dir)
	if err != nil {
		return err
	}
	if names = slices.DeleteFunc(names, isMarker); len(names) > 0 {
		return errNotEmpty(dir, names)
	}
	if err := errors.Join(syncDirectory(fsys, dir), syncDirectory(fsys, fsys.PathDir(dir))); err != nil {
		return err
	}
	if err = fill(); err != nil {
		// Only what a backup or a restore makes is removed, and first what vouches for the rest.
		for _, name := range []string{backupInfoFile, formatFile, backupDataFile, pebbleDir, restoringDir} {
			path := fsys.PathJoin(dir, name)
			err = errors.Join(err, fsys.RemoveAll(path), fsys.RemoveAll(path+".tmp"))
		}
	}
	return err
}

func isMarker(name string) bool { return name == unfinishedFile }

// listContents leaves out what a new volume or a file manager puts in a directory.
func listContents(fsys vfs.FS, dir string) ([]string, error) {
	names, err := fsys.List(dir)
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return name == "lost+found" || strings.HasPrefix(name, ".") }), err
}

func errNotEmpty(dir string, names []string) error {
	holds := fmt.Sprintf("%q", names[0])
	switch {
	case slices.Contains(names, formatFile):
		holds = "a database"
	case slices.Contains(names, backupInfoFile):
		holds = "a backup"
	case slices.Contains(names, unfinishedFile):
		holds = "a backup or a restore that has not finished"
	}
	return fmt.Errorf("%s is %w: it holds %s. Choose a new or empty directory", dir, ErrNotEmpty, holds)
}

// makePrivate protects a file even in a directory that others may read.
func makePrivate(fsys vfs.FS, path string) error {
	if fsys != vfs.Default {
		return nil // A simulated disk has no permissions.
	}
	return os.Chmod(path, 0o600)
}
