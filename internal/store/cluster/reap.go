package cluster

// keysPerReap keeps other writers from waiting long.
const keysPerReap = 256

// Reap implements [store.Store]. It makes no round trip until a key is due.
func (s *Store) Reap() (more bool, err error) {
	s.mu.Lock()
	due := s.view.anyDue(s.Clock().UnixMilli())
	s.mu.Unlock()
	if !due {
		return false, nil
	}
	err = s.transact(true, func(t *tx) error {
		var names []string
		err := s.view.scan(deadlines, "", "", func(p path, _ *record) bool {
			deadline, _ := parseDeadlineKey(p.key().Name)
			if deadline >= t.now.UnixMilli() {
				return false
			}
			names = append(names, p.key().Name)
			more = len(names) == keysPerReap
			return !more
		})
		if err != nil {
			return err
		}
		for _, name := range names {
			_, key := parseDeadlineKey(name)
			t.record(key)
			t.Delete(deadlines.Key(name)) // It is still there if the key's space was cleared.
		}
		return s.view.findSoonest()
	})
	return more && err == nil, err
}

// findSoonest makes the summary's bound exact.
func (v *view) findSoonest() error {
	soonest := int64(0)
	err := v.scan(deadlines, "", "", func(p path, _ *record) bool {
		soonest, _ = parseDeadlineKey(p.key().Name)
		return false
	})
	if err == nil {
		v.soonest = soonest
	}
	return err
}
