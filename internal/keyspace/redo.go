package keyspace

import (
	"context"

	"github.com/rollcall/rollcall/internal/store"
)

// redoCommand is a BITOP or COPY, which the log keeps in place of its large result.
type redoCommand struct {
	op           BitOp
	db, targetDB store.Space
	target       string
	sources      []string
}

func (c redoCommand) encode() []byte {
	data := []byte{byte(c.op), byte(c.db), byte(c.targetDB)}
	for _, name := range append([]string{c.target}, c.sources...) {
		data = store.AppendSized(data, name)
	}
	return data
}

// Redo carries out a command from the log. The store is opened with it.
func Redo(w store.Writer, data []byte) error {
	if len(data) < 3 {
		return store.ErrCorrupt
	}
	var names []string
	d := store.Decoder{Rest: data[3:]}
	for d.More() {
		names = append(names, string(d.Sized()))
	}
	if d.Err != nil || len(names) < 2 {
		return store.ErrCorrupt
	}
	var err error
	if t := new(Keyspace).In(w, store.Space(data[1])); BitOp(data[0]) == opCopy {
		_, err = t.Copy(names[1], store.Space(data[2]), names[0], true)
	} else {
		_, err = t.BitOp(context.Background(), BitOp(data[0]), names[0], names[1:])
	}
	return err
}
