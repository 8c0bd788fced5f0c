package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"time"

	"github.com/rollcall/rollcall"
)

const (
	// lockWait lets parallel commands in a script take turns.
	lockWait = 5 * time.Second
	// lockWaitStep is how long Ctrl-C can go unnoticed meanwhile.
	lockWaitStep = 200 * time.Millisecond
)

// A location is one database of one data directory.
type location struct {
	dir      string
	database int
}

// command returns a command line, ready to paste, that runs at the location.
func (l location) command(args ...string) string {
	if l.dir != defaultDirectory() {
		args = append(args, "--data", l.dir)
	}
	if l.database != 0 {
		args = append(args, "--db", strconv.Itoa(l.database))
	}
	return "rollcall " + shellJoin(args)
}

// A useFunc opens a database, does work on it and closes it.
type useFunc func(ctx context.Context, work func(*rollcall.DB) error) error

// useExisting does work on a database that is already there.
func (a *app) useExisting(ctx context.Context, work func(*rollcall.DB) error) error {
	err := a.use(ctx, true, work)
	if errors.Is(err, rollcall.ErrNoDatabase) {
		return fmt.Errorf("%w\nGet data in with `%s`, or name another directory with --data", err, a.command("import", "FILE"))
	}
	return err
}

// useScratch does work on a database whose directory the caller makes and removes.
func (a *app) useScratch(ctx context.Context, work func(*rollcall.DB) error) error {
	return a.use(ctx, false, work)
}

func (a *app) use(ctx context.Context, mustExist bool, work func(*rollcall.DB) error) error {
	db, err := a.open(ctx, mustExist)
	if err != nil {
		return err
	}
	return errors.Join(a.run(db, work), db.Close())
}

// useOrCreate does work on a database that it makes if need be. A new
// directory is announced, or removed again if the work fails and stores nothing.
func (a *app) useOrCreate(ctx context.Context, work func(*rollcall.DB) error) error {
	dir, err := filepath.Abs(a.dir)
	if err != nil {
		return err
	}
	missing := missingDirectories(dir)
	db, err := a.open(ctx, false)
	if err != nil {
		return err
	}
	err = a.run(db, work)
	if err != nil && db.Created() && len(missing) > 0 && isEmpty(db) {
		return errors.Join(err, db.Close(), removeUnused(missing))
	}
	a.announce(db, say)
	return errors.Join(err, db.Close())
}

func (a *app) announce(db *rollcall.DB, tell func(string)) {
	if dir, err := filepath.Abs(a.dir); db.Created() && err == nil {
		tell("Created the data directory " + printable(dir))
	}
}

func (a *app) open(ctx context.Context, mustExist bool) (*rollcall.DB, error) {
	if a.dir == "" {
		return nil, errors.New("--data is empty: give a directory")
	}
	opts := rollcall.Options{Memory: a.memory.apply(), MustExist: mustExist, LockWait: lockWaitStep}
	for waited := lockWaitStep; ctx.Err() == nil; waited += lockWaitStep {
		db, err := rollcall.Open(a.dir, opts)
		// The process that held the directory may have removed it as unused.
		mayPass := errors.Is(err, rollcall.ErrLocked) || errors.Is(err, fs.ErrNotExist)
		if !mayPass || waited >= lockWait {
			return db, err
		}
	}
	return nil, errInterrupted
}

// run does work on the selected database, and leaves no progress bar behind.
func (a *app) run(db *rollcall.DB, work func(*rollcall.DB) error) error {
	defer a.progress.clear()
	selected, err := db.Select(a.database)
	if err != nil {
		return err
	}
	if err = work(selected); errors.Is(err, context.Canceled) {
		return errInterrupted
	}
	return err
}
