package cluster

import (
	"time"

	"github.com/rollcall/rollcall/internal/store"
)

// shareAfter bounds how far behind the indexes are that a new process finds.
// Sharing makes the other processes count the newest day again, so it is rare.
const shareAfter = 5 * time.Minute

// private is the writes to derived keys that only this process has. The keys of
// a family are consistent only as one process wrote them, so a family's writes
// are shared together, and dropped together if another process shares its own first.
type private struct {
	families map[store.Key]map[string][]op // by name
	stages   []*stage
	since    time.Time
	bytes    int
}

func (p *private) add(o op) {
	if p.families == nil {
		p.families, p.since = make(map[store.Key]map[string][]op), time.Now()
	}
	family := o.key.Family()
	if p.families[family] == nil {
		p.families[family] = make(map[string][]op)
	}
	ops := p.families[family][o.key.Name]
	if o.replaces() {
		p.bytes, ops = p.bytes-memSize(ops...), nil
	}
	p.families[family][o.key.Name], p.bytes = append(ops, o), p.bytes+memSize(o)
}

func memSize(ops ...op) (bytes int) {
	const overhead = 256
	for i := range ops {
		bytes += overhead + len(ops[i].data) + 8*len(ops[i].offsets)
	}
	return bytes
}

// yieldTo drops the families that logged ops touch, and reports whether there were any.
func (p *private) yieldTo(ops []op) (dropped bool) {
	drop := func(family store.Key) {
		for _, own := range p.families[family] {
			p.bytes, dropped = p.bytes-memSize(own...), true
		}
		delete(p.families, family)
	}
	for i := range ops {
		switch key := ops[i].key; {
		case !key.Space.IsDerived():
		case ops[i].code != opClear:
			drop(key.Family())
		default:
			for family := range p.families {
				if family.Space == key.Space {
					drop(family)
				}
			}
		}
	}
	if len(p.families) == 0 {
		p.families = nil
	}
	return dropped
}

func (p *private) ops() (all []op) {
	for _, family := range p.families {
		for _, ops := range family {
			all = append(all, ops...)
		}
	}
	return all
}

// isDue keeps the memory that private indexes take to a sixteenth.
func (p *private) isDue(now bool, memory int64) bool {
	return len(p.families) > 0 && (now || time.Since(p.since) > shareAfter || int64(p.bytes) > memory/16)
}

// share appends the private writes to the log.
func (s *Store) share() error {
	return s.transact(true, func(t *tx) error {
		if len(s.private.families)+len(s.private.stages) > 0 {
			t.begin()
			t.shared, s.private = batch{s.private.ops(), s.private.stages}, private{}
		}
		return nil
	})
}
