package local

import "github.com/rollcall/rollcall/internal/store"

// manifest describes the last checkpoint.
type manifest struct {
	seq      uint64 // the last transaction that the records include
	nextRun  run
	openRuns []run
	counts   [store.Spaces]store.KeyCount
}

func (m *manifest) encode() []byte {
	data := appendNumbers(nil, m.seq, uint64(m.nextRun), uint64(len(m.openRuns)))
	for _, r := range m.openRuns {
		data = appendNumbers(data, uint64(r))
	}
	for space, count := range m.counts {
		if count.Keys > 0 {
			data = appendNumbers(data, uint64(space), uint64(count.Keys), uint64(count.Expiring))
		}
	}
	return data
}

func readManifest(d *disk) (manifest, error) {
	m := manifest{nextRun: 1}
	_, err := d.get([]byte{manifestPrefix}, func(value []byte) error {
		in := decoder{rest: value}
		m.seq, m.nextRun = in.number(), run(in.number())
		for range in.length() {
			m.openRuns = append(m.openRuns, run(in.number()))
		}
		for in.more() {
			space := in.space()
			m.counts[space] = store.KeyCount{Keys: int64(in.number()), Expiring: int64(in.number())}
		}
		return in.err
	})
	return m, err
}
