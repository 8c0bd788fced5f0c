package local

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rollcall/rollcall/internal/store"
)

// FormatVersion is the newest format that this release reads, and the one it writes.
const FormatVersion = 1

const (
	formatFile = "FORMAT"
	formatText = "rollcall format %d\n"
	formatTemp = formatFile + ".tmp"
	pebbleDir  = "store"
	// stagingDir holds tables until Pebble takes them.
	stagingDir = "staging"
)

// ErrLocked reports a directory that is open elsewhere.
var ErrLocked = errors.New("in use by another process")

// prepareDirectory checks the format of dir before anything in it is touched,
// and makes a new database's directory if allowed.
func prepareDirectory(fsys vfs.FS, dir string, mustExist bool) error {
	version, err := readFormat(fsys, dir)
	switch {
	case errors.Is(err, fs.ErrNotExist) && mustExist:
		return fmt.Errorf("%w in %s", store.ErrNoDatabase, dir)
	case errors.Is(err, fs.ErrNotExist):
		return createDirectory(fsys, dir)
	case err != nil:
		return fmt.Errorf("reading the format of %s: %w", dir, err)
	case version > FormatVersion:
		return fmt.Errorf("%s was %w (format %d; this one reads up to %d): upgrade to open it",
			dir, store.ErrNewerFormat, version, FormatVersion)
	}
	return nil
}

func readFormat(fsys vfs.FS, dir string) (version int, err error) {
	file, err := fsys.Open(fsys.PathJoin(dir, formatFile))
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, 64))
	if err != nil {
		return 0, err
	}
	if _, err := fmt.Sscanf(string(text), formatText, &version); err != nil || version < 1 {
		return 0, fmt.Errorf("%w: the file %s holds %q", store.ErrCorrupt, formatFile, text)
	}
	return version, nil
}

func createDirectory(fsys vfs.FS, dir string) error {
	// User ids are personal data, so only the owner may read them.
	if err := fsys.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	names, err := fsys.List(dir)
	if err != nil {
		return err
	}
	if slices.Contains(names, formatFile) {
		return prepareDirectory(fsys, dir, true) // Another process just made it.
	}
	for _, name := range names {
		if name != formatTemp && name != "lost+found" && !strings.HasPrefix(name, ".") {
			return fmt.Errorf("%s holds other files (such as %q) and %w: choose an empty directory", dir, name, store.ErrNoDatabase)
		}
	}
	temp := fsys.PathJoin(dir, formatTemp)
	file, err := fsys.Create(temp, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, formatText, FormatVersion)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := fsys.Rename(temp, fsys.PathJoin(dir, formatFile)); err != nil {
		return err
	}
	return errors.Join(syncDirectory(fsys, dir), syncDirectory(fsys, fsys.PathDir(dir)))
}

func syncDirectory(fsys vfs.FS, dir string) error {
	file, err := fsys.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
