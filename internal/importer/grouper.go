package importer

import (
	"slices"
	"strconv"

	"github.com/rollcall/rollcall/internal/calendar"
)

// recentSlots gives each day of eleven years its own slot.
const recentSlots = 4096

// A groupKey is a value in a column that names groups, with its day.
type groupKey struct {
	value  string
	column int32
	kind   Kind
	// The two days differ while the order of day and month matters.
	ifDayFirst, ifMonthFirst calendar.Day
}

// A bucket is a group that may still have two possible days.
type bucket struct {
	Group
	key            groupKey
	numbers, texts int // how many were put
}

// A grouper sorts users into buckets. Ids are first noted in the order of
// their rows and then placed by a counting sort, so that all buckets share two
// arrays, which are reused from chunk to chunk.
type grouper struct {
	buckets []bucket
	index   map[groupKey]int32
	// recent spares most rows the hashing of their key. A slot is only a hint.
	recent  [recentSlots]int32
	numbers idList[uint64]
	texts   idList[string]
}

// An idList is the ids of one kind.
type idList[T uint64 | string] struct {
	ids     []T
	buckets []int32 // of each id
	sorted  []T
}

func (c *idList[T]) reset() { c.ids, c.buckets = c.ids[:0], c.buckets[:0] }

func (c *idList[T]) put(bucket int32, id T) {
	c.ids = append(c.ids, id)
	c.buckets = append(c.buckets, bucket)
}

// room returns space for every id.
func (c *idList[T]) room() []T {
	c.sorted = slices.Grow(c.sorted[:0], len(c.ids))[:len(c.ids)]
	return c.sorted
}

func (g *grouper) reset() {
	// Stale strings would keep whole pages of a Parquet file alive.
	clear(g.buckets)
	clear(g.texts.ids)
	clear(g.texts.sorted)
	clear(g.index)
	if g.index == nil {
		g.index = map[groupKey]int32{}
	}
	g.buckets = g.buckets[:0]
	g.numbers.reset()
	g.texts.reset()
}

func (g *grouper) find(key groupKey) (int32, bool) {
	name := uint32(len(key.value))*31 + uint32(key.value[0])*7 + uint32(key.value[len(key.value)-1])
	slot := &g.recent[(name*367+uint32(key.ifDayFirst))%recentSlots]
	if int(*slot) < len(g.buckets) && g.buckets[*slot].key == key {
		return *slot, true
	}
	i, ok := g.index[key]
	*slot = i
	return i, ok
}

func (g *grouper) create(key groupKey, name string) int32 {
	i := int32(len(g.buckets))
	g.buckets = append(g.buckets, bucket{key: key, Group: Group{Kind: key.kind, Name: name}})
	g.index[key] = i
	return i
}

func (g *grouper) put(bucket int32, user userID) {
	if user.text == "" && g.buckets[bucket].Kind == Sketch {
		user.text = strconv.FormatUint(user.number, 10)
	}
	if user.text == "" {
		g.buckets[bucket].numbers++
		g.numbers.put(bucket, user.number)
	} else {
		g.buckets[bucket].texts++
		g.texts.put(bucket, user.text)
	}
}

// seal gives each bucket its ids, and drops the buckets that only bad rows made.
func (g *grouper) seal() {
	numbers, texts := g.numbers.room(), g.texts.room()
	for i := range g.buckets {
		b := &g.buckets[i]
		b.Numbers, numbers = numbers[:0:b.numbers], numbers[b.numbers:]
		b.Texts, texts = texts[:0:b.texts], texts[b.texts:]
	}
	for i, id := range g.numbers.ids {
		b := &g.buckets[g.numbers.buckets[i]]
		b.Numbers = append(b.Numbers, id)
	}
	for i, id := range g.texts.ids {
		b := &g.buckets[g.texts.buckets[i]]
		b.Texts = append(b.Texts, id)
	}
	g.buckets = slices.DeleteFunc(g.buckets, func(b bucket) bool { return b.numbers+b.texts == 0 })
}
