package hll

import "slices"

// maxPatchedGroups bounds the search for a group's patch. Past it, one whole
// value is also about as cheap to store.
const maxPatchedGroups = 64

// A Patch overwrites bytes of a value, starting at an offset.
type Patch struct {
	At    int
	Bytes []byte
}

// An Editor works out what PFADD or PFMERGE does to a value, without writing to
// it. Call Reset, then Add or Merge, then Result. It keeps its buffers from one
// value to the next, and must not be copied.
type Editor struct {
	// value is the caller's until owned, and then a copy that lives in buffer.
	value  []byte
	owned  bool
	buffer []byte

	// patches are the changes to a dense value that is not owned.
	// Their bytes live in groups and staleByte.
	patches   []Patch
	groups    [maxPatchedGroups]group
	staleByte [1]byte

	// resume is a run of a sparse value that the last edit left in place.
	// Searching on from it makes a merge, which goes in order, linear.
	resume run
}

// Reset starts on a value, which must not change until Result has been called.
func (e *Editor) Reset(value []byte) error {
	e.value, e.owned, e.patches, e.resume = value, false, e.patches[:0], beforeRuns
	if !Is(value) {
		e.value = nil
		return ErrNotHLL
	}
	return nil
}

// Add adds an element and reports whether a register changed. After ErrCorrupt,
// Result still has the earlier elements, which Redis keeps too.
func (e *Editor) Add(element []byte) (changed bool, err error) {
	return e.raise(locate(element))
}

// Merge makes the value what PFMERGE leaves in its destination when u holds the
// sources. It merges the value into u on the way.
func (e *Editor) Merge(u *Union) error {
	e.own()
	if err := u.Merge(e.value); err != nil {
		return err
	}
	if u.sawDense {
		e.adopt(makeDense(e.value, &u.registers))
		return nil
	}
	// The bytes of a sparse value, and whether it stays sparse, depend on the
	// order of its edits. Redis makes them a register at a time.
	for index, rank := range &u.registers {
		if rank == 0 {
			continue
		}
		if _, err := e.raise(index, rank); err != nil {
			return err
		}
	}
	return nil
}

// Result returns what to store: either a whole new value, or patches to the old
// one, or neither if nothing changed. Both are valid until the editor's next use.
func (e *Editor) Result() (whole []byte, patches []Patch) {
	if e.owned {
		return e.value, nil
	}
	if len(e.patches) == 0 || isStale(e.value) {
		return nil, e.patches
	}
	e.staleByte[0] = e.value[staleAt] | staleBit
	e.patches = slices.Grow(e.patches, 1)
	return nil, append(e.patches, Patch{At: staleAt, Bytes: e.staleByte[:]})
}

func (e *Editor) raise(index int, rank uint8) (bool, error) {
	if !isDense(e.value) {
		return e.raiseSparse(index, rank)
	}
	if groupOf(e.value, index).rank(index) >= rank {
		return false, nil
	}
	return e.writableGroup(index).raise(index, rank), nil
}

// writableGroup returns the editor's own copy of a register's group.
func (e *Editor) writableGroup(index int) *group {
	if !e.owned {
		at := groupAt(index)
		for i := range e.patches {
			if e.patches[i].At == at {
				return &e.groups[i]
			}
		}
		if n := len(e.patches); n < maxPatchedGroups {
			e.groups[n] = *groupOf(e.value, index)
			e.patches = append(e.patches, Patch{At: at, Bytes: e.groups[n][:]})
			return &e.groups[n]
		}
		e.own()
	}
	return groupOf(e.value, index)
}

func (e *Editor) raiseSparse(index int, rank uint8) (bool, error) {
	if rank > maxSparseRank {
		return e.promoteAndRaise(index, rank)
	}
	if index < e.resume.endIndex() {
		e.resume = beforeRuns
	}
	previous, found, err := findRun(e.value, e.resume, index)
	if err != nil {
		return false, err
	}
	e.resume = previous
	old := found.rankIn(e.value)
	if old >= rank {
		return false, nil
	}

	split := appendRun(make([]byte, 0, 5), old, index-found.first)
	split = appendRun(split, rank, 1)
	split = appendRun(split, old, found.endIndex()-index-1)
	if growth := len(split) - found.size; growth > 0 && len(e.value)+growth > maxSparseSize {
		return e.promoteAndRaise(index, rank)
	}
	e.own()
	e.adopt(joinRuns(slices.Replace(e.value, found.at, found.endAt(), split...), previous))
	// Joining may have lengthened the previous run, but has not moved it.
	e.resume, _ = run{at: previous.at, first: previous.first}.next(e.value)
	return true, nil
}

func (e *Editor) promoteAndRaise(index int, rank uint8) (bool, error) {
	var r registers
	if err := r.mergeSparse(e.value); err != nil {
		return false, err
	}
	r[index] = rank
	e.own()
	e.adopt(makeDense(e.value, &r))
	return true, nil
}

// own swaps the caller's value for a patched copy. A change is about to follow,
// so the copy's cached count is stale.
func (e *Editor) own() {
	if e.owned {
		return
	}
	e.adopt(append(e.buffer[:0], e.value...))
	e.value[staleAt] |= staleBit
	for _, patch := range e.patches {
		copy(e.value[patch.At:], patch.Bytes)
	}
}

func (e *Editor) adopt(value []byte) { e.value, e.buffer, e.owned = value, value, true }
