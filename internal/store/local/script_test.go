package local

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strconv"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/store/storetest"
)

var exhaustive = flag.Bool("exhaustive", false, "put a fault at every step and in many more bytes, rather than in a sample")

// sample returns the distance between the places that a test tries.
func sample(stride int) int {
	if *exhaustive {
		return max(1, stride/16)
	}
	return stride
}

// A step is one thing that a script does to the store.
type step int

const (
	smallWrite  step = iota
	manyRecords      // outgrow Pebble's memory table, and make the next checkpoint a table
	stagedBlobs      // enter Pebble as a table
	loggedBlob       // becomes a blob in the next checkpoint
	takeCheckpoint
	compact
)

// script reaches every kind of write to the disk.
var script = []step{
	smallWrite, loggedBlob, takeCheckpoint, stagedBlobs, smallWrite, manyRecords, takeCheckpoint,
	smallWrite, compact, loggedBlob, smallWrite, smallWrite,
}

var (
	filler     = bytes.Repeat([]byte("fill"), 1<<10)
	noisyShard = sync.OnceValue(func() *bitmap.Shard {
		data := make([]byte, 8<<10)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		return bitmap.FromBytes(data)
	})
)

func openOn(disk vfs.FS) (*Store, error) {
	return Open("/db", Options{Memory: 32 << 20, FS: disk, Logger: slog.New(slog.DiscardHandler), Redo: storetest.Redo})
}

// Each write changes two keys, so that half of one would show.
func stepKeys(n int) (value, witness store.Key) {
	return store.Database(0).Key(strconv.Itoa(n)), store.Database(1).Key(strconv.Itoa(n))
}

func (st step) isWrite() bool { return st < takeCheckpoint }

func (st step) shards() uint32 { return map[step]uint32{stagedBlobs: 140, loggedBlob: 1}[st] }

func (st step) bytes() []byte {
	return map[step][]byte{smallWrite: []byte("small"), manyRecords: filler}[st]
}

func runStep(s *Store, n int) error {
	st := script[n]
	if st == takeCheckpoint {
		return s.checkpoint()
	}
	if st == compact {
		return s.Compact(context.Background())
	}
	var stage store.Stage = store.MemoryStage{}
	if st == stagedBlobs {
		stage = s.NewStage()
	}
	defer stage.Close()
	shards, err := buildNoise(stage, st.shards())
	if err != nil {
		return err
	}
	value, witness := stepKeys(n)
	return s.Update(func(tx store.Writer) error {
		for i := 0; st == manyRecords && i < 300; i++ {
			tx.PutBytes(value.Space.Key(fmt.Sprint("filler", i)), store.Bytes, filler)
		}
		if tx.PutBytes(witness, store.Bytes, nil); st.shards() > 0 {
			tx.PutShards(value, shards)
		} else {
			tx.PutBytes(value, store.Bytes, st.bytes())
		}
		return nil
	})
}

func buildNoise(stage store.Stage, shards uint32) (store.Bitmap, error) {
	builder := stage.NewBuilder()
	for number := range shards {
		if err := builder.Put(number, noisyShard()); err != nil {
			return nil, err
		}
	}
	return builder.Finish(), stage.Flush()
}

var errWrongData = errors.New("wrong data")

// stepsDone returns a bit for each write of the script that the store has.
func stepsDone(s *Store) (done uint, err error) {
	err = s.View(func(tx store.Reader) error {
		for n, st := range script {
			value, witness := stepKeys(n)
			has := tx.Info(witness).Kind != store.None
			right := has == (tx.Info(value).Kind != store.None)
			if has {
				done |= 1 << n
				b := tx.Bitmap(value)
				right = right && len(b.Shards()) == int(st.shards()) && bytes.Equal(tx.Bytes(value), st.bytes())
				for _, number := range b.Shards() {
					shard, err := b.Shard(number)
					if err != nil {
						return err
					}
					right = right && shard.Equal(noisyShard())
				}
			}
			if !right {
				return fmt.Errorf("%w from step %d", errWrongData, n)
			}
		}
		return nil
	})
	return done, err
}

// requireSteps fails unless the store has the acknowledged writes, and no others but the uncertain ones.
func requireSteps(s *Store, acknowledged, uncertain uint) error {
	done, err := stepsDone(s)
	if err == nil && done&^uncertain != acknowledged&^uncertain {
		err = fmt.Errorf("%w: has steps %012b, want %012b", errWrongData, done, acknowledged)
	}
	return err
}

// runScript returns a bit for each write that was acknowledged. It tells after of each step's outcome.
func runScript(s *Store, after func(n int, acknowledged uint, err error)) (acknowledged uint) {
	for n, st := range script {
		err := runStep(s, n)
		if err == nil && st.isWrite() {
			acknowledged |= 1 << n
		}
		after(n, acknowledged, err)
	}
	return acknowledged
}
