// Package cluster keeps a store on a Redis or Valkey cluster, or on a single
// server, for any number of processes that hold no state of their own.
//
// Nearly everything is a blob: one compressed shard of users, one node of the
// tree of key records, or a piece of a long value. A blob is written once under
// a name that is never used again, so blobs spread evenly over the slots, and a
// cached one cannot be stale, whatever a failover undoes.
//
// One key, the log, holds the root of that tree and the transactions since, as
// small deltas. A process follows the log before each transaction, which makes
// its view, and its observers, as current as an embedded store's. It appends by
// compare-and-set on the last entry's random token. A lease on the right to
// write only spares processes from colliding: nothing is wrong if it lapses.
// If the tokens show that the log went back, the process forgets all it knew.
//
// Any process may fold the log: it writes new blobs for what changed, and swaps
// the root by compare-and-set. The blobs that this replaces are deleted once no
// process has a query on the old root.
//
// Two things are kept otherwise. The dictionary's ids are written in no order,
// so a fold puts them in hashes instead of the tree. Indexes change with every
// write, so each process keeps its own up to date, and shares them now and then.
package cluster
