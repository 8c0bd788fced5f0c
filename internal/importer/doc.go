// Package importer turns files of user activity into batches of users, grouped
// by event and day or by segment. It knows nothing of where they are stored.
//
// The work has three layers, and each kind of file has only the first to itself:
//
//   - A source finds the columns and cuts the input into rows of fields. Those
//     are table.go (with layout.go), json.go, log.go, list.go and parquet.go.
//   - A schema says which fields matter, and a batch cleans their values and
//     groups the users. Each batch covers one chunk, and chunks run on all cores.
//   - A sequencer takes the batches in file order. It owns what only the whole
//     file can tell: the summary, the first bad row, and the order of day and month.
//
// A Roaring file has no rows, and roaring.go emits its users directly.
//
// Input is never guessed at. What can be read in two ways is an error that
// names the place, the value and the flag that settles it.
package importer
