package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/rollcall/rollcall/internal/chart"
	"github.com/rollcall/rollcall/internal/table"
)

// A format is the value of --format. The zero format suits where the output goes.
type format string

const (
	formatTable format = "table"
	formatCSV   format = "csv"
	formatJSON  format = "json"
)

var formatNames = []string{string(formatTable), string(formatCSV), string(formatJSON)}

func (f *format) Type() string   { return "FORMAT" }
func (f *format) String() string { return string(*f) }

func (f *format) Set(text string) error {
	if !slices.Contains(formatNames, text) {
		return errors.New("give table, csv or json")
	}
	*f = format(text)
	return nil
}

// outputBuffer is the size of a pipe's buffer on Linux.
const outputBuffer = 64 << 10

// An output prints results in the chosen format. Each is a table, a [result], a number or a list.
type output struct {
	w        io.Writer
	terminal bool
	colour   bool
	width    int // of the terminal
	format   format
}

// A result is rows with remarks, and the picture that a terminal shows instead.
type result struct {
	table *table.Table
	notes []string
	draw  func(chart.Canvas)
	// pictureIsTable makes --format table give the picture too.
	pictureIsTable bool
}

// result keeps the remarks out of plain data.
func (o output) result(r result) error {
	if !o.drawsPictures() && (o.format != formatTable || !r.pictureIsTable) {
		for _, note := range r.notes {
			say(note)
		}
		return o.table(r.table)
	}
	return o.print(func(w *bufio.Writer) error {
		canvas := chart.Canvas{W: w, Width: cmp.Or(o.width, math.MaxInt), Colour: o.colour}
		r.draw(canvas)
		for _, note := range r.notes {
			canvas.Note(printable(note))
		}
		return nil
	})
}

func (o output) drawsPictures() bool { return o.terminal && o.format == "" }

// table prints rows: drawn in a terminal and as CSV elsewhere, unless a format was chosen.
func (o output) table(t *table.Table) error {
	return o.print(func(w *bufio.Writer) error {
		switch {
		case o.format == formatJSON:
			o.writeJSONTable(w, t)
		case o.format == formatTable, o.format == "" && o.terminal:
			o.drawTable(w, t.Brief())
		default:
			return t.WriteCSV(w, o.harmless)
		}
		return nil
	})
}

// number prints a bare number, which only JSON gives a name.
func (o output) number(name string, n uint64) error {
	return o.print(func(w *bufio.Writer) error {
		if o.format == formatJSON {
			fmt.Fprintf(w, "{%q: %d}\n", name, n)
		} else {
			fmt.Fprintln(w, n)
		}
		return nil
	})
}

// list streams texts: one a line, as a CSV column of that name, or as a JSON array.
func (o output) list(name string, texts iter.Seq2[string, error]) error {
	return o.print(func(w *bufio.Writer) error {
		switch texts := o.harmlessList(texts); o.format {
		case formatJSON:
			return table.WriteJSONList(w, texts)
		case formatCSV:
			return table.WriteCSVList(w, name, texts)
		default:
			return table.WriteLines(w, texts)
		}
	})
}

// harmlessList is [output.harmless] for each text.
func (o output) harmlessList(texts iter.Seq2[string, error]) iter.Seq2[string, error] {
	if !o.terminal {
		return texts
	}
	return func(yield func(string, error) bool) {
		texts(func(text string, err error) bool { return yield(printable(text), err) })
	}
}

// print buffers what write produces. A reader that leaves early, as head does, is no failure.
func (o output) print(write func(*bufio.Writer) error) error {
	w := bufio.NewWriterSize(o.w, outputBuffer)
	if err := cmp.Or(write(w), w.Flush()); !isClosedPipe(err) {
		return err
	}
	return nil
}

// harmless keeps stored text from controlling a terminal. Programs get it unchanged.
func (o output) harmless(text string) string {
	if o.terminal {
		return printable(text)
	}
	return text
}

// listOf adapts a slice to [output.list].
func listOf(texts []string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for _, text := range texts {
			if !yield(text, nil) {
				return
			}
		}
	}
}
