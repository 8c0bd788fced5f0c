package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/web/client"
)

const (
	// lockWait lets parallel commands in a script take turns.
	lockWait = 5 * time.Second
	// lockWaitStep is how long Ctrl-C, or a server that is starting, can go unnoticed meanwhile.
	lockWaitStep = 200 * time.Millisecond
)

// A handle is the way to a location: either this process has it open, or a server has.
type handle struct {
	db     *rollcall.DB
	server *client.Client
}

func (h handle) close() error {
	if h.db == nil {
		h.server.Close()
		return nil
	}
	return h.db.Close()
}

// A useFunc reaches a database, does work on it and lets it go.
type useFunc func(ctx context.Context, work func(api.Database) error) error

// useExisting does work on a database that is already there.
func (a *app) useExisting(ctx context.Context, work func(api.Database) error) error {
	err := a.use(ctx, true, work)
	switch {
	case !errors.Is(err, rollcall.ErrNoDatabase):
		return err
	case a.isDirectory():
		return fmt.Errorf("%w\nGet data in with `%s`, or name another directory with --data", err, a.command("import", "FILE"))
	}
	return fmt.Errorf("%w\nGet data in with `%s`", err, a.command("import", "FILE"))
}

// useScratch does work on a database whose directory the caller makes and removes.
func (a *app) useScratch(ctx context.Context, work func(api.Database) error) error {
	return a.use(ctx, false, work)
}

func (a *app) use(ctx context.Context, mustExist bool, work func(api.Database) error) error {
	h, err := a.reach(ctx, rollcall.Options{MustExist: mustExist, LockWait: lockWait})
	if err != nil {
		return err
	}
	return errors.Join(a.run(h, work), h.close())
}

// useOrCreate does work on a database that it makes if need be. A new
// directory is announced, or removed again if the work fails and stores nothing.
func (a *app) useOrCreate(ctx context.Context, work func(api.Database) error) error {
	dir, err := filepath.Abs(a.dir)
	if err != nil {
		return err
	}
	missing := missingDirectories(dir)
	h, err := a.reach(ctx, rollcall.Options{LockWait: lockWait})
	if err != nil {
		return err
	}
	err = a.run(h, work)
	if err != nil && a.isNewDirectory(h) && len(missing) > 0 && isEmpty(h.db) {
		return errors.Join(err, h.close(), removeUnused(missing))
	}
	a.announce(h, say)
	return errors.Join(err, h.close())
}

func (a *app) isNewDirectory(h handle) bool { return a.isDirectory() && h.db != nil && h.db.Created() }

func (a *app) announce(h handle, tell func(string)) {
	if dir, err := filepath.Abs(a.dir); a.isNewDirectory(h) && err == nil {
		tell("Created the data directory " + printable(dir))
	}
}

func (a *app) reach(ctx context.Context, opts rollcall.Options) (h handle, err error) {
	opts.Memory = cmp.Or(opts.Memory, a.memory.apply())
	switch {
	case a.server != "":
		h.server, err = a.connectRemote(ctx)
	case a.store != "":
		h.db, err = a.connectStore(ctx, opts)
	default:
		h, err = a.reachDirectory(ctx, opts)
	}
	if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		err = errInterrupted
	}
	return h, err
}

// reachDirectory opens the data directory, or finds the server that holds it.
func (a *app) reachDirectory(ctx context.Context, opts rollcall.Options) (handle, error) {
	if a.dir == "" {
		return handle{}, errors.New("--data is empty: give a directory")
	}
	giveUp := time.Now().Add(opts.LockWait)
	for opts.LockWait = 0; ; opts.LockWait = lockWaitStep {
		db, err := rollcall.Open(a.dir, opts)
		if errors.Is(err, rollcall.ErrLocked) {
			server, serverErr := a.connectOwner(ctx)
			if serverErr == nil {
				return handle{server: server}, nil
			}
			err = errors.Join(err, explainOwner(serverErr))
		}
		// The process that held the directory may have removed it as unused.
		mayPass := errors.Is(err, rollcall.ErrLocked) || errors.Is(err, fs.ErrNotExist)
		if !mayPass || ctx.Err() != nil || !time.Now().Before(giveUp) {
			return handle{db: db}, err
		}
	}
}

// run does work on the selected database, and leaves no progress bar behind.
func (a *app) run(h handle, work func(api.Database) error) (err error) {
	defer a.progress.clear()
	var db api.Database = h.server
	if h.db != nil {
		selected, err := h.db.Select(a.database)
		if err != nil {
			return err
		}
		db = api.Local{DB: selected}
	}
	if err = work(db); errors.Is(err, context.Canceled) {
		return errInterrupted
	}
	return err
}
