// Package importer turns files of user activity into batches of users, grouped
// by event and day or by segment. It knows nothing of where they are stored.
//
// The work has three layers, so that a new kind of file replaces only the first:
//
//   - A source finds the header and cuts the input into rows of fields. For
//     delimited text that is layout.go and table.go.
//   - A schema says which fields matter, and a batch cleans their values and
//     groups the users. Each batch covers one chunk, and chunks run on all cores.
//   - A sequencer takes the batches in file order. It owns what only the whole
//     file can tell: the summary, the first bad row, and the order of day and month.
//
// Input is never guessed at. What can be read in two ways is an error that
// names the place, the value and the flag that settles it.
package importer
