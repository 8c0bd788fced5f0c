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
	data := store.AppendNumbers(nil, m.seq, uint64(m.nextRun), uint64(len(m.openRuns)))
	for _, r := range m.openRuns {
		data = store.AppendNumbers(data, uint64(r))
	}
	for space, count := range m.counts {
		if count.Keys > 0 {
			data = store.AppendNumbers(data, uint64(space), uint64(count.Keys), uint64(count.Expiring))
		}
	}
	return data
}

func readManifest(d *disk) (manifest, error) {
	m := manifest{nextRun: 1}
	_, err := d.get([]byte{manifestPrefix}, func(value []byte) error {
		in := newDecoder(value)
		m.seq, m.nextRun = in.Number(), run(in.Number())
		for range in.Length() {
			m.openRuns = append(m.openRuns, run(in.Number()))
		}
		for in.More() {
			space := in.Space()
			m.counts[space] = store.KeyCount{Keys: int64(in.Number()), Expiring: int64(in.Number())}
		}
		return in.Err
	})
	return m, err
}
