package hll

// A Union combines values, as if their elements had all been added to one.
// The zero Union is empty. It takes 16 KiB, so keep one and reset it.
type Union struct {
	registers registers
	// sawDense makes the destination of a merge dense, however few its elements.
	sawDense bool
}

// Reset empties the union.
func (u *Union) Reset() { *u = Union{} }

// Merge adds a value's elements. After ErrCorrupt the union holds some of them.
func (u *Union) Merge(value []byte) error {
	if !Is(value) {
		return ErrNotHLL
	}
	if !isDense(value) {
		return u.registers.mergeSparse(value)
	}
	u.sawDense = true
	kernels.merge(&u.registers, bodyOf(value))
	return nil
}

// Count estimates how many distinct elements the union has.
func (u *Union) Count() uint64 { return u.registers.estimate() }
