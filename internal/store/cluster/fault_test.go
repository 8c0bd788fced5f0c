//go:build redis && unix

package cluster

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/redisnet"
	"github.com/rollcall/rollcall/internal/redisproc"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/store/storetest"
)

var (
	day = store.Database(0).Key("day")
	// impatient is for tests that wait for a failure.
	impatient = Options{Timeout: 200 * time.Millisecond, Logger: slog.New(slog.DiscardHandler)}
)

// spread returns offsets that fill blobs in that many shards.
func spread(shards, first uint64) (offsets []uint64) {
	for offset := first; offset < shards<<20; offset += 9973 {
		offsets = append(offsets, offset)
	}
	return offsets
}

func set(s *Store, offsets ...uint64) error {
	return s.Update(func(tx store.Writer) error { tx.SetBits(day, offsets, true); return nil })
}

func read(s *Store) (offsets []uint64, err error) {
	err = s.View(func(tx store.Reader) (err error) { offsets, err = storetest.Offsets(tx.Bitmap(day)); return err })
	return offsets, err
}

func requireOffsets(t *testing.T, s *Store, want ...[]uint64) {
	t.Helper()
	got, err := read(s)
	if all := slices.Sorted(slices.Values(slices.Concat(want...))); err != nil || !slices.Equal(got, all) {
		t.Fatalf("read %d offsets (error %v), want %d", len(got), err, len(all))
	}
}

func assign(t *testing.T, s *Store, ids ...string) (offsets []uint64) {
	t.Helper()
	must(t, s.Update(func(tx store.Writer) error { offsets = store.AssignIDs(tx, nil, ids); return nil }))
	return offsets
}

func do(t *testing.T, server *redisproc.Server, words ...string) string {
	t.Helper()
	reply, err := server.Do(t.Context(), words...)
	must(t, err)
	return reply
}

// blobKeys lists the server's keys that hold blobs.
func blobKeys(t *testing.T, server *redisproc.Server) []string {
	return slices.DeleteFunc(strings.Fields(do(t, server, "KEYS", "*")), func(key string) bool {
		return key == "rollcall:log" || strings.HasPrefix(key, "rollcall:ids:")
	})
}

// editState changes the log's state as time or another process would.
func editState(t *testing.T, server *redisproc.Server, lua string) {
	do(t, server, "EVAL", `local state = cjson.decode(redis.call('HGET', KEYS[1], 'state')) `+lua+
		` return redis.call('HSET', KEYS[1], 'state', cjson.encode(state))`, "1", "rollcall:log")
}

func TestRacingProcessesAgreeOnIDsAndChanges(t *testing.T) {
	t.Parallel()
	address := startServer(t).Addr()
	const processes, rounds = 3, 60
	var (
		racing  sync.WaitGroup
		offsets [processes][]uint64
		changed [processes]int
	)
	for p := range processes {
		s := open(t, address, Options{})
		racing.Go(func() {
			for i := range rounds {
				err := s.Update(func(tx store.Writer) error {
					offsets[p] = append(offsets[p], store.AssignID(tx, fmt.Sprint("user-", i)))
					changed[p] += tx.SetBits(day, offsets[p][i:], true)
					return nil
				})
				if i%20 == p {
					err = errors.Join(err, s.Compact(t.Context()))
				}
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	racing.Wait()
	if !slices.Equal(offsets[0], offsets[1]) || !slices.Equal(offsets[0], offsets[2]) || changed[0]+changed[1]+changed[2] != rounds {
		t.Errorf("the processes changed %v bits, and saw offsets %v", changed, offsets)
	}
	s := open(t, address, Options{})
	requireOffsets(t, s, offsets[0])
	storetest.RequireSound(t, s)
}

// A stale replica takes the log back to before a fold, while other nodes keep what that fold wrote.
func TestRewindPastAFold(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	s, kept := open(t, server.Addr(), Options{}), spread(2, 0)
	must(t, set(s, kept...))
	ada := assign(t, s, "ada")[0]
	must(t, s.Compact(t.Context()))
	var release func()
	must(t, s.View(func(tx store.Reader) error { release = tx.Hold(); return nil }))
	defer release()
	do(t, server, "COPY", "rollcall:log", "replica")

	must(t, set(s, spread(2, 1)...))
	lost := assign(t, s, "bob")[0]
	must(t, s.Compact(t.Context()))
	requireOffsets(t, s, kept, spread(2, 1))
	assign(t, s, "bob") // It is in the cache now.
	do(t, server, "RENAME", "replica", "rollcall:log")

	other := open(t, server.Addr(), Options{})
	must(t, set(other, 2))
	cyd := assign(t, other, "cyd")[0]
	requireOffsets(t, s, kept, []uint64{2})
	if got := assign(t, s, "ada", "cyd", "bob"); cyd != lost || !slices.Equal(got, []uint64{ada, cyd, cyd + 1}) {
		t.Errorf("ada, cyd and bob have offsets %v, after %d was given out again as %d", got, lost, cyd)
	}
	must(t, s.Compact(t.Context()))
	storetest.RequireSound(t, s)
}

func TestAPausedWriterLosesTheLockAndItsWrite(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	paused, other := open(t, server.Addr(), Options{}), open(t, server.Addr(), Options{})
	err := paused.Update(func(tx store.Writer) error {
		tx.SetBits(day, []uint64{1}, true)
		editState(t, server, "state.lock = nil")
		return set(other, 2)
	})
	if !errors.Is(err, errMoved) {
		t.Errorf("the paused write gave %v", err)
	}
	must(t, set(paused, 3))
	requireOffsets(t, paused, []uint64{2, 3})
	requireOffsets(t, other, []uint64{2, 3})
}

func TestAPausedFolderCannotBringBackAnID(t *testing.T) {
	t.Parallel()
	s := open(t, startServer(t).Addr(), Options{})
	assign(t, s, "ada")
	var late []edit
	var version uint64
	must(t, s.View(func(store.Reader) (err error) {
		_, late, err = (&folding{view: s.view}).edits()
		version = s.view.version
		return err
	}))
	must(t, s.Update(func(tx store.Writer) error { return store.RemoveID(tx, "ada") }))
	must(t, s.Compact(t.Context()))
	must(t, s.ids.write(version, late))
	must(t, s.View(func(tx store.Reader) error {
		if _, known := store.LookUpID(tx, "ada"); known || len(late) != 1 {
			t.Errorf("a late fold of %d ids brought one back: %t", len(late), known)
		}
		return nil
	}))
}

func TestNothingIsLeftBehind(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	s := open(t, server.Addr(), Options{})
	stageBits := func(s *Store) (store.Stage, store.Bitmap) {
		stage := s.NewStage()
		b, err := storetest.Build(stage.NewBuilder(), spread(3, 0))
		must(t, errors.Join(err, stage.Flush()))
		return stage, b
	}
	discarded, _ := stageBits(s)
	discarded.Close()

	// This one's lease runs out, as if it had died.
	absent := open(t, server.Addr(), Options{})
	_, orphan := stageBits(absent)
	editState(t, server, "for _, run in pairs(state.runs) do run.owner = 'gone' end")
	must(t, s.Compact(t.Context()))
	if err := absent.Update(func(tx store.Writer) error { tx.PutShards(day, orphan); return nil }); !errors.Is(err, errReaped) {
		t.Errorf("publishing dropped blobs gave %v", err)
	}
	must(t, absent.Close())

	_, published := stageBits(s)
	must(t, s.Update(func(tx store.Writer) error {
		tx.PutShards(day, published)
		tx.PutBytes(day.Space.Key("long"), store.Bytes, make([]byte, 3*maxBlobBytes))
		return nil
	}))
	for first := range uint64(3) {
		must(t, errors.Join(set(s, spread(3, first)...), s.Compact(t.Context())))
	}
	if keys := blobKeys(t, server); len(keys) != 3+3+1 {
		t.Errorf("three shards, three pieces and a leaf take the keys %q", keys)
	}
	must(t, s.Update(func(tx store.Writer) error { tx.Clear(day.Space); return nil }))
	must(t, s.Compact(t.Context()))
	if keys := blobKeys(t, server); len(keys) > 0 {
		t.Errorf("an empty store has the keys %q", keys)
	}
}

func TestALostShardFailsOnlyItsKey(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	writer := open(t, server.Addr(), Options{})
	must(t, errors.Join(set(writer, spread(2, 0)...), writer.Compact(t.Context())))
	must(t, writer.View(func(tx store.Reader) error {
		do(t, server, "DEL", writer.blobs.key(tx.Bitmap(day).(*shardSet).shards[1].blob))
		return nil
	}))
	must(t, set(writer, 1<<20+1)) // It still has the shard in its cache.
	must(t, writer.Close())

	s := open(t, server.Addr(), Options{})
	must(t, s.Compact(t.Context()))
	if got, err := read(s); !errors.Is(err, store.ErrCorrupt) {
		t.Errorf("read %d offsets (error %v)", len(got), err)
	}
	var faults []string
	must(t, s.Check(t.Context(), func(fault string) { faults = append(faults, fault) }))
	if len(faults) != 1 || !strings.Contains(faults[0], `"day"`) {
		t.Errorf("the check found %q", faults)
	}
	must(t, s.Update(func(tx store.Writer) error { tx.Delete(day); return nil }))
	must(t, s.Compact(t.Context()))
	storetest.RequireSound(t, s)
}

func TestAnUnreachableShardFailsTheRead(t *testing.T) {
	t.Parallel()
	c := startCluster(t, false)
	writer := open(t, c.Nodes[0].Addr(), impatient)
	must(t, errors.Join(set(writer, spread(64, 0)...), writer.Compact(t.Context()), writer.Close()))
	s := open(t, c.Nodes[0].Addr(), impatient)
	for _, node := range c.Nodes {
		if keys, _ := node.Do(t.Context(), "KEYS", "rollcall:log"); keys == "" {
			node.Kill()
			break
		}
	}
	if got, err := read(s); !errors.Is(err, redisnet.ErrUnreachable) {
		t.Errorf("read %d offsets (error %v)", len(got), err)
	}
}

func TestAWriteWaitsForTheReplica(t *testing.T) {
	t.Parallel()
	primary := startServer(t, "--repl-diskless-sync-delay", "0")
	host, port, _ := strings.Cut(primary.Addr(), ":")
	replica := startServer(t, "--replicaof", host, port)
	must(t, primary.Await(t.Context(), "state=online", "INFO", "replication"))
	s := open(t, primary.Addr(), Options{Logger: impatient.Logger})
	must(t, set(s, 1))
	if _, err := tryOpen(t, replica.Addr(), Options{}); err == nil || !strings.Contains(err.Error(), "is a replica") {
		t.Errorf("opening the replica gave %v", err)
	}

	must(t, replica.Process().Pause())
	acknowledged := make(chan error, 1)
	go func() { acknowledged <- set(s, 2) }()
	select {
	case err := <-acknowledged:
		t.Fatalf("the write ended (error %v) while the replica was stopped", err)
	case <-time.After(1500 * time.Millisecond):
	}
	must(t, replica.Process().Resume())
	must(t, <-acknowledged)
	must(t, s.Close())
	primary.Kill()
	do(t, replica, "REPLICAOF", "NO", "ONE")
	requireOffsets(t, open(t, replica.Addr(), Options{}), []uint64{1, 2})
}

// observer calls a function for each change.
type observer func(store.Change)

func (o observer) Changed(change store.Change)          { o(change) }
func (observer) Expiring(store.Writer, store.Key) error { return nil }

func TestAServerThatRestartsEmpty(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	s := open(t, server.Addr(), impatient)
	must(t, set(s, 1))
	var reloads atomic.Int32
	s.Observe(observer(func(change store.Change) { reloads.Add(int32(oneIf(change.Key.Space == store.Settings))) }))
	do(t, server, "FLUSHALL")
	for range 3 {
		if _, err := read(s); !errors.Is(err, store.ErrNoDatabase) || reloads.Load() > 0 {
			t.Fatalf("reading gave %v, and the settings were to be read again %d times", err, reloads.Load())
		}
	}
	must(t, set(open(t, server.Addr(), Options{}), 2))
	if requireOffsets(t, s, []uint64{2}); reloads.Load() != 1 {
		t.Errorf("the new store's settings were announced %d times", reloads.Load())
	}
}

func TestClosingDoesNotWaitForAServerThatHasGone(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	s := open(t, server.Addr(), Options{Timeout: time.Hour})
	do(t, server, "FLUSHALL")
	if _, err := read(s); err == nil {
		t.Fatal("an empty server was read")
	}
	server.Kill()
	waiting := make(chan error)
	go func() { _, err := read(s); waiting <- err }()
	time.Sleep(50 * time.Millisecond)
	must(t, errors.Join(s.Derive(func(store.Writer) error { return nil }), s.Close()))
	if err := <-waiting; err == nil {
		t.Error("a server that has gone was read")
	}
}

func TestAskingAgainKeepsTheLock(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	s := open(t, server.Addr(), Options{})
	for range 2 {
		if news, err := s.log.follow(0, "", 0, true); err != nil || !news.locked {
			t.Fatalf("the lock was refused (error %v)", err)
		}
		editState(t, server, "state.turn = {id = 'other', ends = state.lock.ends + 60000}")
	}
}

func TestANodeOutOfMemory(t *testing.T) {
	t.Parallel()
	c := startCluster(t, false)
	s := open(t, c.Nodes[0].Addr(), Options{Logger: impatient.Logger})
	do(t, c.Nodes[0], "CONFIG", "SET", "maxmemory", "1")
	must(t, set(s, spread(64, 0)...))
	for range 5 {
		if err := s.Compact(t.Context()); err == nil || !strings.Contains(err.Error(), c.Nodes[0].Addr()+": OOM") {
			t.Fatalf("folding gave %v", err)
		}
	}
	if left := len(blobKeys(t, c.Nodes[1])) + len(blobKeys(t, c.Nodes[2])); left > 64+1 {
		t.Errorf("the other nodes have %d blobs, which is more than one fold writes", left)
	}

	s.backlog.Add(2 * maxFoldBytes)
	if err := set(s, 1); !errors.Is(err, ErrBacklog) || !strings.Contains(err.Error(), "OOM") {
		t.Errorf("a write to a full log gave %v", err)
	}
	s.backlog.Add(-2 * maxFoldBytes)
	requireOffsets(t, s, spread(64, 0))

	do(t, c.Nodes[0], "CONFIG", "SET", "maxmemory", "0")
	other := open(t, c.Nodes[0].Addr(), Options{})
	must(t, errors.Join(set(other, 1), other.Compact(t.Context())))
	requireOffsets(t, s, spread(64, 0), []uint64{1})
	storetest.RequireSound(t, s)
}

// The manual lists these commands.
func TestAUserWithTheFewestRights(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	const rights = "+eval +evalsha +time +get +set +unlink +hget +hset +hdel +hgetall +wait +role +info +ping +asking +cluster|slots +cluster|nodes"
	do(t, server, strings.Fields("ACL SETUSER ada on >secret ~rollcall:* "+rights)...)
	s := open(t, "ada:secret@"+server.Addr(), Options{})
	for first := range uint64(2) {
		assign(t, s, fmt.Sprint("user-", first))
		must(t, errors.Join(set(s, spread(2, first)...), s.Compact(t.Context())))
	}
	storetest.RequireSound(t, s)
	must(t, s.Close())
	for _, command := range []string{"evalsha", "wait", "role", "info"} {
		do(t, server, "ACL", "SETUSER", "ada", "-"+command)
		if _, err := tryOpen(t, "ada:secret@"+server.Addr(), Options{}); err == nil || !strings.Contains(err.Error(), "'"+command+"'") {
			t.Errorf("without %s, opening gave %v", command, err)
		}
		do(t, server, "ACL", "SETUSER", "ada", "+"+command)
	}
}

func TestRefusedServers(t *testing.T) {
	t.Parallel()
	server := startServer(t, "--maxmemory-policy", "allkeys-lru")
	if _, err := tryOpen(t, server.Addr(), Options{}); err == nil || !strings.Contains(err.Error(), "allkeys-lru") || do(t, server, "DBSIZE") != "0" {
		t.Errorf("an evicting server gave %v", err)
	}
	do(t, server, "CONFIG", "SET", "maxmemory-policy", "volatile-lru")
	must(t, open(t, server.Addr(), Options{}).Close())
	editState(t, server, "state.format = 2")
	if _, err := tryOpen(t, server.Addr(), Options{}); !errors.Is(err, store.ErrNewerFormat) {
		t.Errorf("a newer format gave %v", err)
	}
	do(t, server, "CONFIG", "SET", "requirepass", "secret")
	if _, err := tryOpen(t, server.Addr(), Options{Prefix: "other"}); err == nil || !strings.Contains(err.Error(), "needs a password") {
		t.Errorf("a missing password gave %v", err)
	}
	if _, err := tryOpen(t, ":secret@"+server.Addr(), Options{Prefix: "other&password=secret"}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a password after the prefix gave %v", err)
	}
	must(t, set(open(t, ":secret@"+server.Addr(), Options{Prefix: "other"}), 1))
}
