package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rollcall/rollcall"
)

// missingDirectories returns dir and then its parents, as far as they do not exist.
func missingDirectories(dir string) (missing []string) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

// isEmpty reports whether no database of the directory has an event or a segment.
func isEmpty(db *rollcall.DB) bool {
	for n := range rollcall.Databases {
		selected, err := db.Select(n)
		if err != nil {
			return false
		}
		if stored, err := selected.Events(context.Background()); err != nil || len(stored) > 0 {
			return false
		}
	}
	return true
}

// removeUnused removes a closed data directory and the parents that were made
// for it. Another process may have been waiting to write there, so the directory
// is first moved out of reach, and goes back if that process got in.
func removeUnused(made []string) error {
	dir, parents := made[0], made[1:]
	aside := filepath.Join(filepath.Dir(dir), ".rollcall-"+rand.Text())
	if err := os.Rename(dir, aside); err != nil {
		return err
	}
	if !isUnused(aside) {
		return os.Rename(aside, dir)
	}
	if err := os.RemoveAll(aside); err != nil {
		return err
	}
	for _, parent := range parents {
		_ = os.Remove(parent) // One that has gained other files stays.
	}
	return nil
}

func isUnused(dir string) bool {
	db, err := rollcall.Open(dir, rollcall.Options{MustExist: true})
	if err != nil {
		return false
	}
	empty := isEmpty(db)
	return db.Close() == nil && empty
}
