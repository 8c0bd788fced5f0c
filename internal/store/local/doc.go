// Package local is the embedded store: keys in memory over one Pebble database.
//
// A transaction changes memory under one lock and appends its effects to a log.
// The first caller to wait writes the log for everyone (group commit).
//
// A checkpoint freezes every changed key at one instant, writes them out while
// transactions go on, and then drops the log up to that instant. Opening loads
// nothing but the log after the last checkpoint.
//
// A key is a record. A bitmap's record lists its shards: small ones are inside
// it, and each large one is a blob that is written once and never changed.
// Blobs are numbered in runs, one for each checkpoint or stage, so they enter
// Pebble as whole sorted tables and are not rewritten by compaction. A blob is
// deleted when a checkpoint finds that no record lists it and no reader can.
//
// Memory is a cache of records and of blobs, within a budget. Bitmaps are
// copied on write, a block at a time, so readers never hold up writers.
//
// A failed write takes the store back to its last durable transaction. It then
// serves reads, and takes writes again once the disk does.
//
// docs/format.md gives the bytes.
package local
