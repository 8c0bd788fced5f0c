// Package parquet reads chosen columns of a Parquet file, and writes flat ones.
//
// The metadata is decoded by parquet-go. Pages are decoded here, because that
// library allocates whatever a page's header claims. Here every size is checked
// against the file and against the memory allowed first, so damage is only ever an error.
//
// Columns inside structs are named by their dotted paths. Lists and maps are
// not offered, and encrypted files, Brotli and LZO are refused.
package parquet

import (
	"errors"
	"fmt"
)

// Magic begins and ends a file.
const Magic = "PAR1"

// ErrDamaged reports bytes that break the format.
var ErrDamaged = errors.New("the Parquet file is damaged")

func damaged(what string) error { return fmt.Errorf("%w: %s", ErrDamaged, what) }

var errShortPage = damaged("a page ends before its values do")
