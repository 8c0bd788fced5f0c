package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/redisproc"
	"github.com/rollcall/rollcall/internal/workload"
)

// A fixture is one population, loaded once into both sides for all rows to use.
type fixture struct {
	population workload.Population
	samples    int
	rng        *rand.Rand
	dir        string // holds the files of both sides

	redis *redisServer // with default settings, but writing to disk only when told to

	// At most one of these has Rollcall's directory open.
	db     *rollcall.DB
	served *rollcallServer

	cluster *clusterSide // nil until a row needs it

	// These were measured during the load, before any row could change them.
	loadJob     loadJob
	loadReport  loadReport
	diskSize    int64
	redisMemory redisMemory
}

// newFixture keeps its files in a new directory inside parent.
func newFixture(ctx context.Context, p workload.Population, samples int, parent string) (*fixture, error) {
	dir, err := os.MkdirTemp(parent, "rollcall-bench-")
	if err != nil {
		return nil, err
	}
	f := &fixture{population: p, samples: samples, rng: rand.New(rand.NewPCG(p.Seed, p.Users)), dir: dir}
	if err := f.load(ctx); err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func (f *fixture) load(ctx context.Context) (err error) {
	// A missing Redis should be reported before the long work.
	if f.redis, err = startRedis(ctx, redisproc.Options{TempDir: f.dir}); err != nil {
		return err
	}

	log.Printf("loading %d users into Rollcall", f.population.Users)
	f.loadJob = f.newLoadJob()
	if f.loadReport, err = f.loadJob.runInChild(ctx, f.dataDir()); err != nil {
		return fmt.Errorf("load Rollcall: %w", err)
	}
	if f.diskSize, err = directorySize(f.dataDir()); err != nil {
		return err
	}

	log.Printf("loading %d users into Redis", f.population.Users)
	if err := f.redis.load(ctx, f.population); err != nil {
		return fmt.Errorf("load Redis: %w", err)
	}
	f.redisMemory, err = f.redis.memory(ctx)
	return err
}

func (f *fixture) close() error {
	err := f.closeRollcall()
	if f.cluster != nil {
		err = errors.Join(err, f.cluster.close())
	}
	if f.redis != nil {
		err = errors.Join(err, f.redis.close())
	}
	return errors.Join(err, os.RemoveAll(f.dir))
}

func (f *fixture) dataDir() string {
	return filepath.Join(f.dir, "rollcall")
}

// rollcall returns the database with default options, opening it if need be.
func (f *fixture) rollcall() (_ rollcallSide, err error) {
	if f.db == nil {
		if err := f.closeRollcall(); err != nil {
			return rollcallSide{}, err
		}
		f.db, err = rollcall.Open(f.dataDir(), rollcall.Options{MustExist: true})
	}
	return rollcallSide{f.db}, err
}

// serve returns a server of the database, starting it if need be.
func (f *fixture) serve(ctx context.Context) (_ *rollcallServer, err error) {
	if f.served == nil {
		if err := f.closeRollcall(); err != nil {
			return nil, err
		}
		f.served, err = startRollcall(ctx, f.dataDir())
	}
	return f.served, err
}

// closeRollcall gives up the database's directory and memory.
func (f *fixture) closeRollcall() error {
	if served := f.served; served != nil {
		f.served = nil
		return served.stop()
	}
	if f.db == nil {
		return nil
	}
	err := f.db.Close()
	f.db = nil
	debug.FreeOSMemory()
	return err
}

// today is the day after the population's last. Rows that write track users on
// it, which makes it the newest day, and call dropToday when they are done.
func (f *fixture) today() int {
	return f.population.Days
}

func (f *fixture) dropToday(ctx context.Context) error {
	ours, err := f.rollcall()
	if err != nil {
		return err
	}
	return errors.Join(ours.dropDay(ctx, f.today()), f.redis.dropDay(ctx, f.today()))
}

// newTrial draws n random windows of the given length.
func (f *fixture) newTrial(q question, length, n int) trial {
	return trial{q, randomWindows(f.rng, f.population.Days, length, n)}
}

// windowsToToday returns n random windows that end today, each from a week to longest days long.
func (f *fixture) windowsToToday(longest, n int) []window {
	longest = min(longest, f.today()+1)
	windows := make([]window, n)
	for i := range windows {
		length := week + f.rng.IntN(longest-week+1)
		windows[i] = window{f.today() - length + 1, f.today()}
	}
	return windows
}

// timeRollcall runs a trial on the warm database. The caller must verify the answers.
func (f *fixture) timeRollcall(ctx context.Context, t trial) (answers, error) {
	ours, err := f.rollcall()
	if err != nil {
		return answers{}, err
	}
	return t.runWarm(ctx, ours)
}

// verify runs a trial on Redis, checks each set of Rollcall's answers against
// Redis's, and returns Redis's median time and its recipe.
func (f *fixture) verify(ctx context.Context, t trial, ours ...answers) (figure, recipe, error) {
	best, err := f.redis.bestRecipe(ctx, t)
	if err != nil {
		return figure{}, recipe{}, err
	}
	theirs, err := t.run(ctx, best)
	if err != nil {
		return figure{}, recipe{}, err
	}
	for _, got := range ours {
		err = errors.Join(err, t.compare(got, theirs))
	}
	return median(theirs.Times), best, err
}

func directorySize(dir string) (int64, error) {
	var total int64
	err := filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		total += info.Size()
		return nil
	})
	return total, err
}
