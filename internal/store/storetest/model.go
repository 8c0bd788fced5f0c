package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// A Model is what a store should hold, in plain maps.
type Model map[store.Key]value

// value is never changed once it is in a model, so a shallow copy is a snapshot.
type value struct {
	kind     store.Kind
	flags    store.Flags
	deadline int64
	length   uint64
	bytes    []byte
	bits     []uint64 // ascending
}

var spaces = []store.Space{store.Database(0), store.Database(15)}

var errAbort = errors.New("the test gave the transaction up")

// Step applies one random transaction to the store, and returns the model that follows.
func (m Model) Step(tb testing.TB, r *rand.Rand, s store.Store) Model {
	tb.Helper()
	next, err := m.TryStep(r, s)
	if err != nil {
		tb.Fatal(err)
	}
	return next
}

// TryStep is Step for a store that may fail. After an error it returns the model that the transaction aimed at.
func (m Model) TryStep(r *rand.Rand, s store.Store) (Model, error) {
	next := maps.Clone(m)
	stage := s.NewStage()
	defer stage.Close()
	stagedBits := randomOffsets(r)
	staged, err := Build(stage.NewBuilder(), stagedBits)
	if err = errors.Join(err, stage.Flush()); err != nil {
		return m, err
	}
	err = s.Update(func(tx store.Writer) error {
		for range 1 + r.IntN(4) {
			key := spaces[r.IntN(len(spaces))].Key(randomName(r))
			if r.IntN(6) == 0 && staged != nil && next[key].kind != store.Bytes {
				tx.PutShards(key, staged)
				next[key], staged = next[key].withShards(stagedBits), nil
			} else if err := next.write(r, tx, key); err != nil {
				return err
			}
		}
		if r.IntN(5) == 0 {
			return errAbort
		}
		return nil
	})
	if errors.Is(err, errAbort) {
		return m, nil
	}
	return next, err
}

func (m Model) write(r *rand.Rand, tx store.Writer, key store.Key) error {
	v := m[key]
	switch op := r.IntN(18); {
	case op < 5 && v.kind != store.Bytes:
		offsets, on := randomOffsets(r), r.IntN(3) > 0
		if !on && r.IntN(2) == 0 {
			offsets = v.bits[r.IntN(len(v.bits)+1):]
		}
		next := v.withBits(offsets, on)
		if got, want := tx.SetBits(key, offsets, on), max(len(next.bits)-len(v.bits), len(v.bits)-len(next.bits)); got != want && tx.Err() == nil {
			return fmt.Errorf("SetBits changed %d bits of %v, want %d", got, key, want)
		}
		if len(next.bits) < len(v.bits) {
			next.flags |= store.Shrunk
		}
		v = next
		for range r.IntN(4) { // Single bits follow, as in a pipeline.
			offset := []uint64{r.Uint64N(1030)}
			if tx.SetBits(key, offset, on) == 1 && !on {
				v.flags |= store.Shrunk
			}
			v = v.withBits(offset, on)
		}
	case op == 5 && v.kind != store.Bytes:
		offsets := randomOffsets(r)
		inMemory, _ := Build(new(store.MemoryBitmap), offsets)
		tx.PutShards(key, inMemory)
		v = v.withShards(offsets)
	case op < 7 && v.kind == store.Bytes:
		at, data := r.IntN(len(v.bytes)+1), randomBytes(r)
		remove := r.IntN(len(v.bytes) - at + 1)
		tx.SpliceBytes(key, at, remove, data)
		v.bytes = slices.Concat(v.bytes[:at], data, v.bytes[at+remove:])
		v.length = uint64(len(v.bytes))
	case op == 11 && v.kind != store.Bytes:
		length := r.Uint64N(200)
		tx.Extend(key, length)
		v.kind, v.length = store.Bits, max(v.length, length)
	case op == 12:
		data := randomBytes(r)
		tx.PutBytes(key, store.Bits, data)
		v = value{kind: store.Bits, length: uint64(len(data))}
		for _, place := range bitmap.FromBytes(data).AppendPlaces(nil) {
			v.bits = append(v.bits, uint64(place))
		}
	case op == 13:
		to := randomName(r)
		if tx.Rename(key, to); v.kind != store.None && to != key.Name {
			m[key.Space.Key(to)], v = v, value{}
		}
	case op == 14 && r.IntN(4) == 0:
		tx.Clear(key.Space)
		maps.DeleteFunc(m, func(k store.Key, _ value) bool { return k.Space == key.Space })
		v = value{}
	case op == 15 && r.IntN(4) == 0:
		// So many writes that a store may stop keeping track of each.
		for range 20_000 {
			tx.PutBytes(key, store.Bytes, nil)
			tx.Delete(key)
		}
		v = value{}
	case op == 16:
		command := append([]byte{byte(key.Space)}, key.Name...)
		if err := tx.Redoable(command, 1, func() error { return Redo(tx, command) }); err != nil {
			return err
		}
		v = value{kind: store.Bytes, bytes: []byte{byte(v.length)}, length: 1}
	case op == 7:
		data := randomBytes(r)
		tx.PutBytes(key, store.Bytes, data)
		v = value{kind: store.Bytes, bytes: data, length: uint64(len(data))}
	case op == 8:
		v.flags = store.Flags(r.IntN(4))
		tx.SetFlags(key, v.flags)
	case op == 9:
		v.deadline = r.Int64N(2) * (1<<50 + r.Int64N(1000))
		tx.SetDeadline(key, v.deadline)
	case op == 10:
		tx.Bitmap(key) // A reader makes the next write copy.
	default:
		tx.Delete(key)
		v = value{}
	}
	if m[key] = v; v.kind == store.None {
		delete(m, key)
	}
	return nil
}

// Redo carries out the model's one redoable command: it replaces a key with its length.
func Redo(tx store.Writer, command []byte) error {
	key := store.Space(command[0]).Key(string(command[1:]))
	tx.PutBytes(key, store.Bytes, []byte{byte(tx.Info(key).Length)})
	return nil
}

func randomName(r *rand.Rand) string { return fmt.Sprintf("k%d\xff", r.IntN(3))[:2+r.IntN(2)] }

func (v value) withBits(offsets []uint64, on bool) value {
	sorted := slices.Compact(slices.Sorted(slices.Values(offsets)))
	v.bits = slices.DeleteFunc(slices.Clone(v.bits), func(offset uint64) bool {
		_, found := slices.BinarySearch(sorted, offset)
		return found
	})
	if on && len(sorted) > 0 {
		v.bits = append(v.bits, sorted...)
		slices.Sort(v.bits)
		v.kind, v.length = store.Bits, max(v.length, sorted[len(sorted)-1]/8+1)
	}
	return v
}

func (v value) withShards(offsets []uint64) value {
	replaced := make(map[uint64]bool)
	for _, offset := range offsets {
		replaced[offset/bitmap.ShardSize] = true
	}
	v.bits = slices.DeleteFunc(slices.Clone(v.bits), func(offset uint64) bool { return replaced[offset/bitmap.ShardSize] })
	v.kind = store.Bits
	return v.withBits(offsets, true)
}

// randomOffsets spans shards that are small enough to stay in a record, and ones that are not.
func randomOffsets(r *rand.Rand) []uint64 {
	offsets := make([]uint64, []int{0, 1, 10, 600, 3000}[r.IntN(5)])
	small := r.IntN(3) == 0
	for i := range offsets {
		if offsets[i] = r.Uint64N(1030); !small {
			offsets[i] += []uint64{0, 0, 1, 70000}[r.IntN(4)]*bitmap.ShardSize + r.Uint64N(3)<<16
		}
	}
	return offsets
}

func randomBytes(r *rand.Rand) []byte {
	data := make([]byte, r.IntN(30))
	for i := range data {
		data[i] = byte(r.Uint32())
	}
	return data
}

// Build makes a bitmap of the offsets.
func Build(out store.Builder, offsets []uint64) (store.Bitmap, error) {
	places := make(map[uint32][]uint32)
	for _, offset := range offsets {
		number, place := bitmap.Locate(offset)
		places[number] = append(places[number], place)
	}
	for _, number := range slices.Sorted(maps.Keys(places)) {
		var shard bitmap.Accumulator
		shard.AddPlaces(places[number])
		if err := out.Put(number, shard.Shard()); err != nil {
			return nil, err
		}
	}
	return out.Finish(), nil
}

// Offsets lists a bitmap in ascending order.
func Offsets(b store.Bitmap) (offsets []uint64, err error) {
	for _, number := range b.Shards() {
		shard, err := b.Shard(number)
		if err != nil {
			return nil, err
		}
		for _, place := range shard.AppendPlaces(nil) {
			offsets = append(offsets, bitmap.Offset(number, place))
		}
	}
	return offsets, nil
}

// Diff says how the store differs from the model, if it does.
func (m Model) Diff(s store.Store) error {
	return s.View(func(tx store.Reader) error {
		scanned := make(map[store.Key]store.Info)
		for _, space := range spaces {
			var names []string
			tx.Scan(space, "", "", func(name string, info store.Info) bool {
				names, scanned[space.Key(name)] = append(names, name), info
				return true
			})
			if !slices.IsSorted(names) || tx.Count(space).Keys != int64(len(names)) {
				return fmt.Errorf("counted %d keys and scanned %q", tx.Count(space).Keys, names)
			}
		}
		if len(scanned) != len(m) {
			return fmt.Errorf("scanned %d keys, want %d", len(scanned), len(m))
		}
		for key, want := range m {
			if err := want.diff(tx, key, scanned[key]); err != nil {
				return fmt.Errorf("key %q in space %d: %w", key.Name, key.Space, err)
			}
		}
		return nil
	})
}

func (v value) diff(tx store.Reader, key store.Key, scanned store.Info) error {
	info := tx.Info(key)
	want := store.Info{Kind: v.kind, Flags: v.flags, Length: v.length, Deadline: v.deadline, Count: uint64(len(v.bits)), Version: info.Version}
	if info.Size, scanned.Size = 0, 0; info != want || scanned != want {
		return fmt.Errorf("described as %+v and scanned as %+v, want %+v", info, scanned, want)
	}
	if got := tx.Bytes(key); v.kind == store.Bytes && !bytes.Equal(got, v.bytes) {
		return fmt.Errorf("holds %q, want %q", got, v.bytes)
	}
	got, err := Offsets(tx.Bitmap(key))
	if err == nil && (!slices.Equal(got, v.bits) || (len(got) > 0 && !tx.HasBit(key, got[0]))) {
		err = errors.New("holds other bits")
	}
	return err
}
