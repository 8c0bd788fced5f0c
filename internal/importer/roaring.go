package importer

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/rollcall/rollcall/internal/importer/portable"
	"github.com/rollcall/rollcall/internal/store"
)

var (
	errNotRoaring = errors.New("not a portable Roaring file")
	errLargeIDs   = fmt.Errorf("it has more than %d values of 2^36 or more, and each of those takes an entry in the dictionary; split the file", MaxLargeRoaringIDs)
)

// isRoaring requires a NUL, as text may begin with ";0" too.
func isRoaring(head string) bool { return strings.Contains(head, "\x00") && portable.Begins(head) }

// readRoaring reads the file twice, so that it is known to be good before any id enters the dictionary.
func (j job) readRoaring(in *input, emit func([]Group) error) (Summary, error) {
	group, err := j.oneSet()
	if err != nil {
		return Summary{}, j.inFile(err)
	}
	summary := Summary{Format: Roaring, FirstDay: group.Day, LastDay: group.Day, HasDays: group.Kind == EventDay}
	if !portable.Begins(in.head) {
		return Summary{}, j.inFile(errNotRoaring)
	}
	file, err := in.whole()
	if err != nil {
		return Summary{}, j.inFile(err)
	}
	large := 0
	err = in.eachContainer(file, func(c portable.Container) error {
		if summary.Rows += int64(c.Count); c.Base >= store.FirstTextOffset {
			large += c.Count
		}
		if large > MaxLargeRoaringIDs {
			return errLargeIDs
		}
		return nil
	})
	if err != nil {
		return Summary{}, j.inFile(err)
	}
	left := summary.Rows
	return summary, in.eachContainer(file, func(c portable.Container) error {
		group.Numbers, left = c.AppendValues(group.Numbers), left-int64(c.Count)
		if len(group.Numbers) < portable.ContainerValues && left > 0 {
			return nil
		}
		err := emit([]Group{group})
		group.Numbers = group.Numbers[:0]
		return err
	})
}

func (in *input) eachContainer(file *io.SectionReader, visit func(portable.Container) error) error {
	return portable.Read(io.NewSectionReader(file, 0, file.Size()), func(c portable.Container) error {
		if err := in.ctx.Err(); err != nil {
			return err
		}
		return visit(c)
	})
}
