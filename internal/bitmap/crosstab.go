package bitmap

import (
	"iter"
	"math/bits"
	"runtime"
)

const (
	// CrosstabRows is the most rows that a [Crosstab] takes at once.
	CrosstabRows = 32
	// maxLabelled is the most places of a block for which a row is labelled. Past
	// it, they cost more one by one than a pass over words for each column.
	maxLabelled = 256
	// fetchGroup is how many columns come from memory in step. One at a time takes half as long again.
	fetchGroup = 4
)

// A RowMask has one bit for each row of a [Crosstab].
type RowMask uint32

// All returns the rows in order.
func (m RowMask) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := m; rest != 0; rest &= rest - 1 {
			if !yield(bits.TrailingZeros32(uint32(rest))) {
				return
			}
		}
	}
}

// Rows are the sets that a [Crosstab] looks for in its columns.
type Rows struct {
	Shards []*Shard
	// Only the places that Among holds count, unless it is nil, and none that Except holds.
	Among, Except *Shard
	// Disjoint keeps each place only in the first row that has it.
	Disjoint bool
}

// A Column is a shard, and how many places it shares with each row that is wanted.
type Column struct {
	Shard  *Shard
	Wanted RowMask
	Counts [CrosstabRows]uint32
}

// A Crosstab counts the intersections of many rows with many columns. It goes
// a block at a time, so that each operand comes from memory once.
//
// A row with many places in a block is kept as words, and met with each column.
// The thin rows are merged, with a label on each place that names its rows, so
// that one pass over a column serves them all.
//
// The zero value is ready for one goroutine to use.
type Crosstab struct {
	open words // the places that the next row may take

	thick     [CrosstabRows]words
	thickRows RowMask

	labelled words
	labels   [blockSize]RowMask // garbage outside labelled
	thinRows RowMask

	// Working space of one operation.
	spread   words
	marked   wordMask
	operands [fetchGroup]*words
	values   [blockSize]uint16
}

// Count adds to the Counts of each column, and returns the size of each row.
// Columns that want only early rows should come first.
func (c *Crosstab) Count(rows Rows, columns []Column) (sizes [CrosstabRows]uint32) {
	var present blockMask
	for _, s := range rows.Shards {
		present |= s.mask()
	}
	if rows.Among != nil {
		present &= rows.Among.mask()
	}
	for i := range present.all() {
		c.begin(rows.Among.block(i), rows.Except.block(i))
		added := 0
		addRows := func(end int) {
			for ; added < end; added++ {
				if b := rows.Shards[added].block(i); b != nil {
					sizes[added] += uint32(c.addRow(added, b, rows.Disjoint))
				}
			}
		}
		// A shard that is both a column and a row is then used twice while it is in the cache.
		for k := range columns {
			if k%fetchGroup == 0 {
				c.fetch(columns[k:min(k+fetchGroup, len(columns))], i)
			}
			addRows(bits.Len32(uint32(columns[k].Wanted)))
			if b := columns[k].Shard.block(i); b != nil {
				c.countColumn(&columns[k], b)
			}
		}
		addRows(len(rows.Shards))
	}
	return sizes
}

// begin starts a block. Either argument may be nil.
func (c *Crosstab) begin(among, except *block) {
	c.thickRows, c.thinRows = 0, 0
	clear(c.labelled[:])
	if c.open = *fullWords; among != nil {
		c.open = *c.wordsOf(among)
	}
	if except != nil {
		c.fold(kernels.notAnd, &c.open, c.wordsOf(except), &c.open)
	}
}

// fetch brings block i of the columns into the processor's cache. A fold does
// that best for words, although its result is of no use.
func (c *Crosstab) fetch(columns []Column, i int) {
	const valuesPerLine = 32
	dense, touched := c.operands[:0], uint16(0)
	for k := range columns {
		if b := columns[k].Shard.block(i); b != nil && b.words != nil {
			dense = append(dense, b.words)
		} else if b != nil {
			for at := 0; at < len(b.array); at += valuesPerLine {
				touched += b.array[at]
			}
		}
	}
	if runtime.KeepAlive(touched); len(dense) > 1 {
		kernels.or(&c.spread, dense)
	}
}

func (c *Crosstab) addRow(row int, b *block, disjoint bool) (size int) {
	size, places := c.intersect(b, &c.open, maxLabelled)
	if size > maxLabelled {
		c.thickRows |= 1 << row
		if c.fold(kernels.and, &c.thick[row], c.wordsOf(b), &c.open); disjoint {
			c.fold(kernels.notAnd, &c.open, &c.thick[row], &c.open)
		}
		return size
	}
	if size > 0 {
		c.thinRows |= 1 << row
	}
	for _, v := range places {
		bit := uint64(1) << (v & 63)
		if disjoint {
			c.labels[v] = 1 << row
			c.open[v>>6] &^= bit
		} else {
			c.labels[v] = c.labels[v]&-RowMask(c.labelled.bit(v)) | 1<<row
		}
		c.labelled[v>>6] |= bit
	}
	return size
}

func (c *Crosstab) countColumn(column *Column, b *block) {
	if c.thinRows&column.Wanted != 0 {
		_, places := c.intersect(b, &c.labelled, blockSize)
		for _, v := range places {
			for row := range (c.labels[v] & column.Wanted).All() {
				column.Counts[row]++
			}
		}
	}
	if rows := c.thickRows & column.Wanted; rows != 0 {
		w := c.wordsOf(b)
		for row := range rows.All() {
			column.Counts[row] += uint32(kernels.meet(w, &c.thick[row], &c.marked))
		}
	}
}

// intersect counts the places that b and w share, and lists them unless there are more than limit.
func (c *Crosstab) intersect(b *block, w *words, limit int) (count int, places []uint16) {
	if b.words == nil {
		for _, v := range b.array {
			c.values[uint16(count)] = v
			count += w.bit(v)
		}
		return count, c.values[:count]
	}
	if count = int(kernels.meet(b.words, w, &c.marked)); count > limit {
		return count, nil
	}
	places = c.values[:0]
	for group, marks := range &c.marked {
		for ; marks != 0; marks &= marks - 1 {
			i := (group<<6 + bits.TrailingZeros64(marks)) % blockWords
			for word := b.words[i] & w[i]; word != 0; word &= word - 1 {
				places = append(places, uint16(i<<6+bits.TrailingZeros64(word)))
			}
		}
	}
	return count, places
}

// wordsOf returns a block as words, which are valid until the next call.
func (c *Crosstab) wordsOf(b *block) *words {
	if b.words == nil {
		clear(c.spread[:])
	}
	return b.asWords(&c.spread)
}

func (c *Crosstab) fold(f fold, dst, first, second *words) {
	f(dst, append(c.operands[:0], first, second))
}
