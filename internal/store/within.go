package store

// Within returns a transactor whose transactions are all part of tx, so that
// code written for a store can run inside MULTI or a script. Nothing that it
// writes is undone unless tx is.
func Within(tx Writer) Transactor { return nested{tx} }

// IsNested reports whether the transactor came from [Within]. Its user holds
// the store, and so must not wait for anything else that needs it.
func IsNested(t Transactor) bool {
	_, ok := t.(nested)
	return ok
}

type nested struct{ tx Writer }

func (n nested) View(read func(Reader) error) error { return n.outcome(read(n.tx)) }

func (n nested) Update(write func(Writer) error) error { return n.outcome(write(n.tx)) }

func (n nested) outcome(err error) error {
	if failure := n.tx.Err(); failure != nil {
		return failure
	}
	return err
}

func (nested) NewStage() Stage { return MemoryStage{} }

// MemoryStage is a [Stage] that keeps its bitmaps in memory.
type MemoryStage struct{}

// NewBuilder implements [Stage].
func (MemoryStage) NewBuilder() Builder { return new(MemoryBitmap) }

// Flush implements [Stage].
func (MemoryStage) Flush() error { return nil }

// Close implements [Stage].
func (MemoryStage) Close() {}
