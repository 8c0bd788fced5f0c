package local

import (
	"context"
	"fmt"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// maxBatchBytes is the most that a sortedWriter sends through Pebble's log,
// where it is written twice and delays every transaction behind it.
const maxBatchBytes = 1 << 20

// sortedWriter commits ascending keys atomically: a few as a batch, and many
// as a table that Pebble takes whole. Its first failure sticks.
type sortedWriter struct {
	disk  *disk
	size  int
	batch pebble.Batch
	table *sstable.Writer // set once the batch is outgrown
	path  string
	err   error
}

// set deletes the key if value is nil.
func (w *sortedWriter) set(key, value []byte) {
	if value == nil {
		w.add(pebble.InternalKeyKindDelete, key, nil)
	} else {
		w.add(pebble.InternalKeyKindSet, key, value)
	}
}

func (w *sortedWriter) delete(key []byte) { w.set(key, nil) }

// deleteRange deletes what was there before. It comes ahead of any keys in the range.
func (w *sortedWriter) deleteRange(from, to []byte) {
	w.add(pebble.InternalKeyKindRangeDelete, from, to)
}

func (w *sortedWriter) add(kind pebble.InternalKeyKind, key, value []byte) {
	w.size += len(key) + len(value)
	if w.table == nil && w.size > maxBatchBytes && w.err == nil {
		w.err = markFull(w.startTable())
	}
	switch {
	case w.err != nil:
	case w.table != nil:
		w.err = markFull(w.addToTable(kind, key, value))
	case kind == pebble.InternalKeyKindSet:
		w.err = w.batch.Set(key, value, nil)
	case kind == pebble.InternalKeyKindDelete:
		w.err = w.batch.Delete(key, nil)
	default:
		w.err = w.batch.DeleteRange(key, value, nil)
	}
}

func (w *sortedWriter) addToTable(kind pebble.InternalKeyKind, key, value []byte) error {
	switch kind {
	case pebble.InternalKeyKindSet:
		return w.table.Set(key, value)
	case pebble.InternalKeyKindDelete:
		return w.table.Delete(key)
	default:
		return w.table.DeleteRange(key, value)
	}
}

func (w *sortedWriter) startTable() error {
	d := w.disk
	if err := d.fuse.err(); err != nil {
		return err
	}
	w.path = d.home.path(stagingDir, fmt.Sprintf("staged-%d.sst", d.home.tables.Add(1)))
	file, err := d.home.FS.Create(w.path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	// Writing back as we go keeps the final sync from stalling the log's.
	file = vfs.NewSyncingFile(file, vfs.SyncingFileOptions{BytesPerSync: d.options.BytesPerSync})
	options := d.options.MakeWriterOptions(0, d.options.FormatMajorVersion.MaxTableFormat())
	w.table = sstable.NewWriter(objstorageprovider.NewFileWritable(file), options)
	for entries := w.batch.Reader(); ; {
		kind, key, value, ok, err := entries.Next()
		if !ok {
			return err
		}
		if err := w.addToTable(kind, key, value); err != nil {
			return err
		}
	}
}

// commit makes the keys visible, and leaves the writer empty.
func (w *sortedWriter) commit(durability *pebble.WriteOptions) error {
	defer w.discard()
	if w.err != nil || w.size == 0 {
		return w.err
	}
	if w.table == nil {
		return w.disk.write(durability, func(b *pebble.Batch) { _ = b.Apply(&w.batch, nil) })
	}
	err := markFull(w.table.Close())
	if w.table = nil; err != nil {
		return err
	}
	// A table bypasses Pebble's log, so it must not become durable before the batches it follows.
	err = w.disk.write(pebble.Sync, func(b *pebble.Batch) { _ = b.LogData(nil, nil) })
	if err != nil {
		return err
	}
	return w.disk.change(func(db *pebble.DB) error { return db.Ingest(context.Background(), []string{w.path}) })
}

func (w *sortedWriter) discard() {
	if w.table != nil {
		_ = w.table.Close()
	}
	if w.path != "" {
		_ = w.disk.home.FS.Remove(w.path) // Gone already if Pebble took it; otherwise the next Open clears it.
	}
	*w = sortedWriter{disk: w.disk}
}
