package importer

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
)

// maxParsers is more than one goroutine of reading can keep busy. Each costs a chunk of memory.
const maxParsers = 8

// batchesInFlight counts the parsers' batches, one that is being committed and one that waits.
// It must not change during a file, since that many chunks are kept valid.
var batchesInFlight = sync.OnceValue(func() int { return min(runtime.GOMAXPROCS(0), maxParsers) + 2 })

// A source is a file as a series of chunks that can be parsed independently.
type source interface {
	// start returns what the fields mean, and how many lines come before the first chunk.
	start() (_ *schema, linesAbove int64)
	// next returns the work of parsing the next chunk into a batch, or io.EOF.
	next() (parse func(*batch), err error)
}

// parseInParallel parses the chunks of src on all cores, and commits their
// batches in file order on the calling goroutine. Cancel must cancel ctx and
// make src stop reading.
func parseInParallel(ctx context.Context, cancel func(), src source, commit func(*batch) error) error {
	inFlight := batchesInFlight()
	idle := make(chan *batch, inFlight)
	schema, _ := src.start()
	for range inFlight {
		idle <- newBatch(schema)
	}
	ordered := make(chan chan *batch, inFlight)
	var readErr error // set before ordered is closed
	go func() {
		defer close(ordered)
		readErr = dispatch(ctx, src, idle, ordered)
	}()

	var err error
	for parsed := range ordered {
		b := <-parsed
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			err = commit(b)
		}
		if err != nil {
			cancel()
		}
		idle <- b
	}
	if err != nil {
		return err
	}
	return readErr
}

// dispatch starts a parser for each chunk, as fast as batches become idle.
func dispatch(ctx context.Context, src source, idle <-chan *batch, ordered chan<- chan *batch) error {
	for ctx.Err() == nil {
		b := <-idle
		parse, err := src.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		parsed := make(chan *batch, 1)
		ordered <- parsed
		go func() {
			b.reset()
			parse(b)
			b.seal()
			parsed <- b
		}()
	}
	return ctx.Err()
}
