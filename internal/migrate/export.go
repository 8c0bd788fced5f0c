package migrate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/redis/rueidis"

	"github.com/rollcall/rollcall/internal/glob"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/progress"
	"github.com/rollcall/rollcall/internal/redisnet"
	"github.com/rollcall/rollcall/internal/store"
)

// An exporter copies one database.
type exporter struct{ transfer }

// An outgoing key is on its way to the other server.
type outgoing struct {
	name     string
	deadline int64
	exists   bool // there

	// A large key is read later, in pieces. A small one is items or else data.
	large bool
	items []string
	data  []byte
}

// Export copies keys to the server at a URL. After an error, the report says what was done before it.
func Export(ctx context.Context, k *keyspace.Keyspace, url string, opts Options) (Report, error) {
	shared := transfer{Options: &opts, keyspace: k, tally: newTally(opts.ListAll)}
	err := exportAll(ctx, shared, url)
	return shared.tally.summary(), err
}

func exportAll(ctx context.Context, shared transfer, url string) error {
	e, err := redisnet.Parse(url, shared.Password, shared.TLS)
	if err != nil {
		return err
	}
	pairs, err := pairsToExport(ctx, shared, e)
	if err != nil {
		return err
	}
	// Every database is reached before any is written.
	exporters := make([]exporter, len(pairs))
	for i, p := range pairs {
		ex := &exporters[i]
		ex.transfer, ex.db = shared, p.here
		if ex.remote, err = dial(ctx, e, p.there); err != nil {
			return err
		}
		defer ex.remote.close()
	}
	for i, p := range pairs {
		if err := exporters[i].copyKeys(ctx); err != nil {
			return fmt.Errorf("exporting to database %d of %s: %w", p.there, e.Address, err)
		}
	}
	return nil
}

// pairsToExport always has database 0, so that a wrong URL is an error even with nothing to send.
func pairsToExport(ctx context.Context, t transfer, e redisnet.Endpoint) (pairs []pair, err error) {
	if p, only, err := t.onlyPair(e); only || err != nil {
		return []pair{p}, err
	}
	for n := range store.Databases {
		wanted := n == 0
		err = errors.Join(err, keyspace.Keys(ctx, t.keyspace.Store, store.Database(n), t.pattern(), func(name string, _ store.Info) bool {
			wanted = wanted || t.matches(name)
			return !wanted
		}))
		if wanted {
			pairs = append(pairs, pair{store.Database(n), n})
		}
	}
	return pairs, err
}

func (ex *exporter) copyKeys(ctx context.Context) error {
	var total int64
	if err := ex.keyspace.Store.View(func(tx store.Reader) error { total = tx.Count(ex.db).Keys; return nil }); err != nil {
		return err
	}
	ex.task = progress.Start(ctx, fmt.Sprintf("Copying database %d", ex.db), int(total))
	return inParallel(ctx, func(ctx context.Context, start func(func() error)) error {
		for from, more := glob.Prefix(ex.pattern()), true; more; {
			var batch []outgoing
			err := ex.transact(func(tx store.Writer, keys keyspace.Tx) (err error) {
				batch, from, more, err = ex.readBatch(tx, keys, from)
				return err
			})
			if err == nil {
				batch, err = ex.leaveExisting(ctx, batch)
			}
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			var small []outgoing
			for _, out := range batch {
				if out.large {
					start(func() error { return ex.excuse(out.name, retry(func(bool) error { return ex.sendLarge(ctx, out) })) })
				} else {
					small = append(small, out)
				}
			}
			start(func() error { return ex.sendSmall(ctx, small) })
		}
		return nil
	})
}

// readBatch reads the keys from a name on, and returns the name to go on from.
func (ex *exporter) readBatch(tx store.Writer, keys keyspace.Tx, from string) (batch []outgoing, next string, more bool, err error) {
	var names []string
	tx.Scan(ex.db, from, store.PrefixEnd(glob.Prefix(ex.pattern())), func(name string, _ store.Info) bool {
		names = append(names, name)
		return len(names) <= batchKeys
	})
	size := 0
	for i, name := range names {
		if i == batchKeys || size >= pieceBytes {
			return batch, name, true, nil
		}
		if !ex.matches(name) || !keys.Exists(name) {
			continue
		}
		switch out, read, err := readOutgoing(keys, name); {
		case errors.Is(err, keyspace.ErrNoBytes):
			ex.record(name, verdict{Failed, PastLastBit})
		case err != nil:
			return nil, "", false, err
		default:
			batch, size = append(batch, out), size+read
		}
	}
	return batch, "", false, nil
}

func readOutgoing(keys keyspace.Tx, name string) (out outgoing, size int, err error) {
	out = outgoing{name: name, deadline: keys.Info(name).Deadline}
	if l, err := keys.List(name); err == nil {
		out.large = l.Piece(0, maxSmallBytes, func(item []byte) {
			out.items, size = append(out.items, string(item)), size+len(item)+1
		}) != 0
		return out, size, nil
	}
	s, err := keys.String(name)
	if err != nil {
		return out, 0, err
	}
	length, err := s.Len()
	if out.large = length > maxSmallBytes; out.large || err != nil {
		return out, 0, err
	}
	data, err := s.Bytes()
	out.data = bytes.Clone(data)
	return out, len(data), err
}

// leaveExisting returns the keys that are to be sent. One that appears there later is still not overwritten.
func (ex *exporter) leaveExisting(ctx context.Context, batch []outgoing) (wanted []outgoing, err error) {
	commands := make(rueidis.Commands, len(batch))
	for i, out := range batch {
		commands[i] = ex.remote.B().Exists().Key(out.name).Build()
	}
	for i, reply := range ex.remote.DoMulti(ctx, commands...) {
		out := batch[i]
		if out.exists, err = reply.AsBool(); err != nil {
			return nil, ex.excuse(out.name, err)
		}
		if willWrite := !out.exists || ex.Replace; willWrite && !ex.DryRun {
			wanted = append(wanted, out)
		} else {
			ex.recordSent(out, willWrite)
		}
	}
	return wanted, nil
}

func (ex *exporter) recordSent(out outgoing, written bool) {
	switch {
	case !written:
		ex.record(out.name, verdict{Kept, AlreadyThere})
	case out.exists:
		ex.record(out.name, verdict{outcome: Replaced})
	default:
		ex.record(out.name, verdict{outcome: Copied})
	}
}
