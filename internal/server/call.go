package server

import (
	"errors"
	"strconv"
	"unsafe"

	"github.com/rollcall/rollcall/internal/hll"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/resp"
	"github.com/rollcall/rollcall/internal/store"
)

// replyError is an error in Redis's words, beginning with its code.
type replyError = keyspace.Error

const (
	errSyntax     replyError = "ERR syntax error"
	errNotInteger            = keyspace.ErrNotInteger
	errAborted    replyError = "ERR the command that pushed the item failed"
)

// abortError is the error of a command whose transaction must be undone.
type abortError struct{ replyError }

func errorText(err error) string {
	switch e := err.(type) { //nolint:errorlint // A wrapped error no longer begins with its code.
	case replyError, abortError:
		return e.Error()
	}
	if errors.Is(err, hll.ErrNotHLL) || errors.Is(err, hll.ErrCorrupt) {
		return err.Error()
	}
	return "ERR " + err.Error()
}

// call is a command being run: for a client, or for its script.
type call struct {
	client *client
	out    *resp.Writer
	db     store.Space
	// nested means that it is inside EXEC or a script, and so cannot wait or continue later.
	nested bool

	request
	writer store.Writer // nil outside a transaction
	tx     keyspace.Tx

	rest    func(store.Transactor) error
	release func()
	names   []string
}

// enter moves the call into a transaction, or out of one, or to another database.
func (c *call) enter(w store.Writer) {
	c.writer, c.tx = w, c.client.server.keyspace.In(w, c.db)
}

// invoke runs a request and writes its reply. It returns only an error that must undo the transaction.
func (c *call) invoke(r request) error {
	replied := len(c.out.Buf)
	c.request = r
	err := r.run(c)
	if c.client.tracking.on {
		c.client.tracking.note(r)
	}
	if c.writer != nil && c.writer.Err() != nil {
		return c.writer.Err()
	}
	if err == nil {
		return nil
	}
	if _, aborted := errors.AsType[abortError](err); aborted {
		return err
	}
	c.out.Buf = c.out.Buf[:replied]
	c.out.Error(errorText(err))
	return nil
}

// later runs the long part of a command after the transaction, where it holds
// nobody up. Bitmaps that were read so far stay valid.
func (c *call) later(rest func(store.Transactor) error) error {
	if c.nested {
		return rest(store.Within(c.writer))
	}
	c.rest, c.release = rest, c.writer.Hold()
	return nil
}

// laterIf is later for work that is sometimes quick.
func (c *call) laterIf(long bool, rest func() error) error {
	if !long {
		return rest()
	}
	return c.later(func(store.Transactor) error { return rest() })
}

func (c *call) runRest() {
	defer c.dropRest()
	replied := len(c.out.Buf)
	var err error
	if c.client.link.Linger(patience, func() { err = c.rest(transactor{c.client}) }); err != nil {
		c.out.Buf = c.out.Buf[:replied]
		c.out.Error(errorText(err))
	}
}

func (c *call) dropRest() {
	if c.rest != nil {
		c.release()
		c.rest, c.release = nil, nil
	}
}

// view returns an argument as a string without copying it. It is valid until the command has been answered.
func view(arg []byte) string { return unsafe.String(unsafe.SliceData(arg), len(arg)) }

// key returns an argument as a name; see view.
func (c *call) key(i int) string { return view(c.args[i]) }

// keys is key for many arguments. Each call reuses the slice.
func (c *call) keys(args [][]byte) []string {
	c.names = c.names[:0]
	for _, arg := range args {
		c.names = append(c.names, view(arg))
	}
	return c.names
}

// is compares an argument with a lower-case word, in any case.
func is(arg []byte, word string) bool {
	if len(arg) != len(word) {
		return false
	}
	for i, b := range arg {
		if lower(b) != word[i] {
			return false
		}
	}
	return true
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

func parseInt(arg []byte) (int64, error) {
	n, ok := resp.ParseInt(arg)
	if !ok {
		return 0, errNotInteger
	}
	return n, nil
}

// parseAtLeast reads an integer, and gives one error for whatever is wrong with it.
func parseAtLeast(arg []byte, least int64, otherwise replyError) (int64, error) {
	n, ok := resp.ParseInt(arg)
	if !ok || n < least {
		return 0, otherwise
	}
	return n, nil
}

func parseRange(first, last []byte) (r keyspace.Range, err error) {
	if r.First, err = parseInt(first); err == nil {
		r.Last, err = parseInt(last)
	}
	return r, err
}

// The reply methods take an operation's results as they come. On an error, invoke drops what they wrote.

func (c *call) replyOK(err error) error {
	c.out.OK()
	return err
}

func (c *call) replyCount(n uint64, err error) error {
	c.out.Int(int64(n))
	return err
}

func (c *call) replyInt(n int64, err error) error {
	c.out.Int(n)
	return err
}

// replyFlag answers 1 or 0, in either protocol.
func (c *call) replyFlag(yes bool, err error) error {
	if yes {
		return c.replyInt(1, err)
	}
	return c.replyInt(0, err)
}

func (c *call) replyNull() error {
	c.out.Null()
	return nil
}

func (c *call) replyBulk(data []byte) error {
	if err := c.reserve(len(data)); err != nil {
		return err
	}
	c.out.Bulk(data)
	return nil
}

func (c *call) replyStrings(texts []string) error {
	c.out.Array(len(texts))
	for _, text := range texts {
		if err := c.reserve(len(text)); err != nil {
			return err
		}
		c.out.BulkString(text)
	}
	return nil
}

// replyPage answers as SCAN does.
func (c *call) replyPage(texts []string, cursor uint64) error {
	c.out.Array(2)
	c.out.BulkString(strconv.FormatUint(cursor, 10))
	return c.replyStrings(texts)
}
