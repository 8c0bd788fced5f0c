package bulk

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/rollcall/rollcall/internal/hll"
)

const (
	// MaxSketches limits the HyperLogLogs of one load, since one transaction stores them all.
	MaxSketches = 100_000
	// MaxSketchBytes limits their total size, as does the memory that is given.
	MaxSketchBytes = 256 << 20
	// sketchOverhead is about what a key takes in the map, and later in the store.
	sketchOverhead = 200
)

// Sketches builds HyperLogLogs by key, each as PFADD would in a new key.
type Sketches struct {
	values      map[string][]byte
	size, limit int64

	editor  hll.Editor
	union   hll.Union
	element []byte
}

// NewSketches returns an empty collection that refuses to outgrow the limit.
func NewSketches(limit int64) *Sketches {
	return &Sketches{values: make(map[string][]byte), limit: min(limit, MaxSketchBytes)}
}

// Len returns the number of keys.
func (s *Sketches) Len() int { return len(s.values) }

// Keys returns the keys in order.
func (s *Sketches) Keys() []string { return slices.Sorted(maps.Keys(s.values)) }

// Add adds elements to a key's HyperLogLog.
func (s *Sketches) Add(key string, elements []string) error {
	value, known := s.values[key]
	if !known {
		if len(s.values) == MaxSketches {
			return fmt.Errorf("there are more than %d HyperLogLogs, one for each value and day; choose a column with fewer values, or import fewer days at a time", MaxSketches)
		}
		value = hll.New()
		s.size += int64(len(key) + len(value) + sketchOverhead)
	}
	err := s.editor.Reset(value)
	for i := 0; i < len(elements) && err == nil; i++ {
		s.element = append(s.element[:0], elements[i]...)
		_, err = s.editor.Add(s.element)
	}
	if err != nil {
		return err
	}
	whole, patches := s.editor.Result()
	for _, patch := range patches {
		copy(value[patch.At:], patch.Bytes)
	}
	if s.values[key] = value; whole == nil {
		return nil
	}
	s.values[key] = append(value[:0], whole...)
	return s.charge(len(whole) - len(value))
}

// Merged returns what a key is to hold, given what it holds now, which may be
// nil. If no register would change, it returns nil. The result is valid until the next call.
func (s *Sketches) Merged(key string, stored []byte) ([]byte, error) {
	value := s.values[key]
	if stored == nil {
		return value, nil
	}
	s.union.Reset()
	if err := cmp.Or(s.union.Merge(value), s.editor.Reset(stored)); err != nil {
		return nil, err
	}
	if err := s.editor.Merge(&s.union); err != nil {
		return nil, fmt.Errorf("key %q is a damaged HyperLogLog", key)
	}
	const registersAt = hll.CacheAt + 8
	merged, _ := s.editor.Result()
	if bytes.Equal(merged[registersAt:], stored[registersAt:]) {
		merged = nil
	}
	return merged, s.charge(max(len(stored)-len(value), 0))
}

func (s *Sketches) charge(bytes int) error {
	if s.size += int64(bytes); s.size > s.limit {
		return fmt.Errorf("the HyperLogLogs take more than %s, where the limit is a sixteenth of the memory and at most %s; import fewer days at a time",
			humanize.IBytes(uint64(s.limit)), humanize.IBytes(MaxSketchBytes))
	}
	return nil
}
