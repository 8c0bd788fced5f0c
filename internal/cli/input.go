package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/rollcall/rollcall"
)

const standardInput = "-"

// An input is an open file to import.
type input struct {
	name string
	file *os.File
	size int64 // zero if unknown, as for a pipe
}

// openInputs opens every file or none, so that a mistyped name stores nothing.
func openInputs(paths []string) (inputs []input, err error) {
	if i := slices.Index(paths, standardInput); i >= 0 && slices.Contains(paths[i+1:], standardInput) {
		return nil, errors.New("standard input (-) can be read only once")
	}
	for _, path := range paths {
		in, err := openInput(path)
		if err != nil {
			closeInputs(inputs)
			return nil, err
		}
		inputs = append(inputs, in)
	}
	return inputs, nil
}

func openInput(path string) (in input, err error) {
	if in = (input{name: "standard input", file: os.Stdin}); path != standardInput {
		in.name = path
		if in.file, err = os.Open(path); err != nil {
			return input{}, err
		}
	}
	info, err := in.file.Stat()
	if err == nil && info.IsDir() {
		err = fmt.Errorf("%s is a directory: name the files in it", in.name)
	}
	if err != nil {
		return input{}, errors.Join(err, in.file.Close())
	}
	if info.Mode().IsRegular() {
		in.size = info.Size()
	}
	return in, nil
}

func closeInputs(inputs []input) {
	for _, in := range inputs {
		_ = in.file.Close() // Nothing was written.
	}
}

// reader returns the input's bytes. It shows their progress, and stops waiting for them when ctx ends.
func (in input) reader(ctx context.Context, progress *progressBar) io.Reader {
	var r io.Reader = in.file
	if in.size == 0 {
		r = interruptible(ctx, r)
	}
	if isTerminal(in.file) {
		say("Reading from the terminal. End with Ctrl-D.")
		return r
	}
	metered := &meteredReader{r, progress, rollcall.Progress{Task: "Reading " + in.name, Total: in.size}}
	if in.size == 0 {
		return metered
	}
	return meteredFile{metered, in.file, in.file}
}

// interruptible moves the reads of r, which may block for ever, to a goroutine that can be abandoned.
func interruptible(ctx context.Context, r io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, r)
		writer.CloseWithError(err)
	}()
	return reader
}

type meteredReader struct {
	r        io.Reader
	progress *progressBar
	state    rollcall.Progress
}

func (m *meteredReader) Read(p []byte) (int, error) { return m.count(m.r.Read(p)) }

func (m *meteredReader) count(n int, err error) (int, error) {
	m.state.Done += int64(n)
	m.progress.reportBytes(m.state)
	return n, err
}

// A meteredFile can also be read in any order, as Parquet is, by one goroutine at a time.
type meteredFile struct {
	*meteredReader
	io.Seeker
	at io.ReaderAt
}

func (m meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	return m.count(m.at.ReadAt(p, offset))
}
