// Package query answers queries: it plans a parsed expression against one
// state of the store, and evaluates the plan a shard at a time on all cores.
//
// Planning happens inside a transaction and yields a [Set], a tree over
// bitmaps that never change. Evaluation happens outside it, so a long query
// holds up no writer. A plain window needs neither: the gap table has its count.
package query
