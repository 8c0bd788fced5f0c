package migrate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/redis/rueidis"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/store"
)

// sendSmall sends a batch in one pipeline: a string as one SET, and a list by way of a scratch key.
func (ex *exporter) sendSmall(ctx context.Context, batch []outgoing) error {
	var commands rueidis.Commands
	scratches, ends := make([]scratch, len(batch)), make([]int, len(batch))
	for i, out := range batch {
		if out.items == nil {
			commands = append(commands, ex.set(out))
		} else {
			scratches[i] = ex.remote.newScratch(out.name)
			commands = append(append(commands, scratches[i].push(out.items)), scratches[i].publish(out, ex.Replace)...)
		}
		ends[i] = len(commands)
	}
	replies, from := ex.remote.DoMulti(ctx, commands...), 0
	var failure error
	for i, out := range batch {
		written, err := ex.conclude(out, replies[from:ends[i]])
		if from = ends[i]; !written && out.items != nil && ctx.Err() == nil {
			scratches[i].discard(ctx)
		}
		failure = cmp.Or(failure, ex.excuse(out.name, err))
	}
	return failure
}

func (ex *exporter) set(out outgoing) rueidis.Completed {
	set := ex.remote.B().Arbitrary("SET").Keys(out.name).Args(rueidis.BinaryString(out.data))
	if !ex.Replace {
		set = set.Args("NX")
	}
	switch {
	case out.deadline == 0:
	case ex.remote.exactDeadlines:
		set = set.Args("PXAT", strconv.FormatInt(out.deadline, 10))
	default:
		set = set.Args("PX", strconv.FormatInt(max(out.deadline-time.Now().UnixMilli(), 1), 10))
	}
	return set.Build()
}

// conclude records a key by the replies to its commands, the last of which is a SET or a renaming.
func (ex *exporter) conclude(out outgoing, replies []rueidis.RedisResult) (written bool, err error) {
	err = firstError(replies)
	switch {
	case rueidis.IsRedisNil(err):
	case isRefusal(err, "no such key") && out.deadline != 0:
		ex.record(out.name, verdict{Left, Expired})
		return false, nil
	case err != nil:
		return false, err
	default:
		written, _ = replies[len(replies)-1].AsBool()
	}
	ex.recordSent(out, written)
	return written, nil
}

func firstError(replies []rueidis.RedisResult) error {
	for _, reply := range replies {
		if err := reply.Error(); err != nil {
			return err
		}
	}
	return nil
}

func (ex *exporter) sendLarge(ctx context.Context, out outgoing) error {
	var here store.Info
	var fill func(scratch) error
	release := func() {}
	defer func() { release() }()
	err := ex.transact(func(tx store.Writer, keys keyspace.Tx) error {
		switch here = keys.Info(out.name); here.Kind {
		case store.None:
			return errGone
		case store.List:
			fill = func(s scratch) error { return ex.fillList(ctx, s, out.name, here.Version) }
			return nil
		}
		length, read, err := freezeString(keys, out.name)
		fill, release = func(s scratch) error { return fillString(ctx, s, length, read) }, tx.Hold()
		return err
	})
	if errors.Is(err, keyspace.ErrNoBytes) {
		return errChanged // It had bytes when it was found.
	} else if err != nil {
		return err
	}
	s, written := ex.remote.newScratch(out.name), false
	if err = fill(s); err == nil {
		out.deadline = here.Deadline
		written, err = ex.conclude(out, ex.remote.DoMulti(ctx, s.publish(out, ex.Replace)...))
	}
	if !written {
		s.discard(ctx)
	}
	return err
}

// A pieceReader returns the bytes of a string from one offset up to another.
type pieceReader func(from, to uint64) ([]byte, error)

// freezeString returns a string as it is now. The transaction must be held while that is read.
func freezeString(keys keyspace.Tx, name string) (length uint64, _ pieceReader, err error) {
	s, err := keys.String(name)
	if err != nil {
		return 0, nil, err
	}
	if length, err = s.Len(); err != nil || s.IsLarge(keyspace.Span{To: 8 * length}) {
		return length, func(from, to uint64) ([]byte, error) {
			return s.AppendBytes(nil, keyspace.Span{From: 8 * from, To: 8 * to})
		}, err
	}
	data, err := s.Bytes()
	data = bytes.Clone(data)
	return length, func(from, to uint64) ([]byte, error) { return data[from:to], nil }, err
}

var errScratchLost = errors.New("the server lost part of the key before it was whole; it may be evicting keys for lack of memory")

func fillString(ctx context.Context, s scratch, length uint64, read pieceReader) error {
	if length == 0 {
		return errChanged
	}
	// The last byte comes first, so that the server allocates once, and need not be sent zeros.
	if err := s.write(ctx, s.setRange(length-1, []byte{0})); err != nil {
		return err
	}
	var counts []int64
	for from := uint64(0); from < length; from += pieceBytes {
		piece, err := read(from, min(from+pieceBytes, length))
		count := bitmap.CountBytes(piece)
		if counts = append(counts, int64(count)); err == nil && count > 0 {
			err = s.write(ctx, s.setRange(from, piece))
		}
		if err != nil {
			return err
		}
	}
	countsThere, err := s.remote.countBits(ctx, s.name, int64(length))
	if err != nil || !slices.Equal(counts, countsThere) {
		return cmp.Or(err, errScratchLost)
	}
	return s.requireLength(ctx, s.remote.B().Strlen().Key(s.name).Build(), int64(length))
}

// fillList fails with errChanged unless the list keeps its version throughout.
func (ex *exporter) fillList(ctx context.Context, s scratch, name string, version uint64) error {
	var length int64
	for cursor, more := int64(0), true; more; more = cursor != 0 {
		var items []string
		err := ex.transact(func(_ store.Writer, keys keyspace.Tx) error {
			if keys.Info(name).Version != version {
				return errChanged
			}
			l, err := keys.List(name)
			length, cursor = l.Len(), l.Piece(cursor, maxSmallBytes, func(item []byte) { items = append(items, string(item)) })
			return err
		})
		if err == nil {
			err = s.write(ctx, s.push(items))
		}
		if err != nil {
			return err
		}
	}
	return s.requireLength(ctx, s.remote.B().Llen().Key(s.name).Build(), length)
}
