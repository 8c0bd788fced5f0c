package importer

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/rollcall/rollcall/internal/store"
)

const (
	// The cookies that begin a 32-bit bitmap, without runs and with them.
	plainCookie, runCookie = "\x3a\x30\x00\x00", "\x3b\x30"
	// A 64-bit file is a count, and then that many 32-bit bitmaps, each after its upper bits.
	countBytes, upperBytes = 8, 4
	idsPerGroup            = 1 << 16
)

var (
	errNoRoaringSet = errors.New("a Roaring file is one set of users; give --save NAME for a segment, or --event NAME and --day DAY")
	errNotRoaring   = errors.New("not a portable Roaring file; --save and --day are only for those")
	errRoaringSize  = fmt.Errorf("a Roaring file may have at most %d MiB; split it", MaxRoaringBytes>>20)
)

// isRoaring requires a NUL, as text may begin with ";0" too.
func isRoaring(head string) bool {
	return strings.Contains(head, "\x00") && (hasCookie(head) || isRoaring64(head))
}

func hasCookie(data string) bool {
	return strings.HasPrefix(data, plainCookie) || strings.HasPrefix(data, runCookie)
}

func isRoaring64(head string) bool {
	const first = countBytes + upperBytes
	return head == strings.Repeat("\x00", countBytes) || len(head) > first && head[4:8] == "\x00\x00\x00\x00" && hasCookie(head[first:])
}

// readRoaring checks the whole file before it emits a user.
func (j job) readRoaring(ctx context.Context, in *input, emit func([]Group) error) (Summary, error) {
	summary := Summary{Format: Roaring}
	group := Group{Kind: Segment, Name: j.Save}
	switch {
	case j.Day != nil:
		group = Group{Kind: EventDay, Name: cmp.Or(j.Event, DefaultEvent), Day: *j.Day}
		summary.FirstDay, summary.LastDay, summary.HasDays = *j.Day, *j.Day, true
	case j.Save == "":
		return Summary{}, j.inFile(errNoRoaringSet)
	}
	file, err := loadRoaring(in)
	if err == nil {
		summary.Rows, err = file.check()
	}
	if err != nil {
		return Summary{}, j.inFile(err)
	}
	buffer := make([]uint64, idsPerGroup)
	return summary, file.eachBitmap(func(base uint64, b *roaring.Bitmap) error {
		for ids := b.ManyIterator(); ctx.Err() == nil; {
			if group.Numbers = buffer[:ids.NextMany64(base, buffer)]; len(group.Numbers) == 0 {
				break
			}
			if err := emit([]Group{group}); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}

// A roaringFile is the bytes of a portable Roaring file.
type roaringFile struct {
	data []byte
	wide bool // of 64 bits
}

func loadRoaring(in *input) (f roaringFile, err error) {
	if f.wide = isRoaring64(in.head); !f.wide && !hasCookie(in.head) {
		return f, errNotRoaring
	}
	if in.file != nil && in.file.Size() > MaxRoaringBytes {
		return f, errRoaringSize
	}
	if f.data, err = io.ReadAll(io.LimitReader(in, MaxRoaringBytes+1)); len(f.data) > MaxRoaringBytes {
		err = errRoaringSize
	}
	return f, err
}

// check returns the number of values.
func (f roaringFile) check() (values int64, err error) {
	large := uint64(0)
	err = f.eachBitmap(func(base uint64, b *roaring.Bitmap) error {
		if err := b.Validate(); err != nil {
			return damagedRoaring(err)
		}
		if values += int64(b.GetCardinality()); base >= store.FirstTextOffset {
			large += b.GetCardinality()
		}
		if large > MaxLargeRoaringIDs {
			return fmt.Errorf("it has more than %d values of 2^36 or more, and each of those takes an entry in the dictionary; split the file", MaxLargeRoaringIDs)
		}
		return nil
	})
	return values, err
}

// eachBitmap does the 64-bit framing itself, because the library allocates whatever the count claims.
func (f roaringFile) eachBitmap(visit func(base uint64, b *roaring.Bitmap) error) error {
	rest, count := f.data, uint64(1)
	if f.wide {
		rest, count = rest[countBytes:], binary.LittleEndian.Uint64(rest)
	}
	var base uint64
	for i := range count {
		if previous := base; f.wide {
			if len(rest) < upperBytes {
				return damagedRoaring(io.ErrUnexpectedEOF)
			}
			if rest, base = rest[upperBytes:], uint64(binary.LittleEndian.Uint32(rest))<<32; i > 0 && base <= previous {
				return damagedRoaring(errors.New("its bitmaps are out of order"))
			}
		}
		b := roaring.New()
		n, err := b.FromBuffer(rest)
		if err != nil {
			return damagedRoaring(err)
		}
		if err := visit(base, b); err != nil {
			return err
		}
		rest = rest[n:]
	}
	if len(rest) > 0 {
		return damagedRoaring(fmt.Errorf("%d bytes follow its end", len(rest)))
	}
	return nil
}

func damagedRoaring(cause error) error { return fmt.Errorf("the Roaring file is damaged: %w", cause) }
