package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

// manyRows is enough rows of about 200 bytes to fill several chunks.
const manyRows = 50_000

var padding = strings.Repeat("x", 170)

// longFile has rows of two lines each, so that a cut inside quotes would show.
func longFile(date string) string {
	var text strings.Builder
	text.WriteString("user,date,note\r\n")
	for user := range manyRows / 2 {
		fmt.Fprintf(&text, "%d,%s,\"%s\r\n,\"\r\n", user, date, padding)
		fmt.Fprintf(&text, "u%d,%s,\"\r\n%s\"\r\n", user, date, padding)
	}
	return text.String()
}

// endless repeats a text for ever.
type endless struct {
	text string
	pos  int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.pos:])
	e.pos = (e.pos + n) % len(e.text)
	return n, nil
}

func endlessRows(row string) io.Reader {
	return io.MultiReader(strings.NewReader("user,date\n"), &endless{text: strings.Repeat(row, 100)})
}

func TestLastRowSettlesTheOrder(t *testing.T) {
	facts, summary, err := read(t, longFile("1/2/2020")+"0,1/13/2020,\n", Options{})
	if err != nil || len(facts) != manyRows+1 || summary.Rows != manyRows+1 {
		t.Fatalf("got %d facts, %+v, %v", len(facts), summary, err)
	}
	if first, last := facts[0], facts[manyRows-1]; first != `active 2020-01-02 "u0"` || last != "active 2020-01-02 9999" {
		t.Errorf("got facts from %s to %s", first, last)
	}
}

func TestFirstBadRowIsReported(t *testing.T) {
	text := longFile("2020-01-02") + "1,first,\n" + longFile("later")
	expectError(t, text, Options{}, fmt.Sprintf(`line %d, column "date", value "first"`, 2*manyRows+2))
}

func TestOrdersConflictAcrossChunks(t *testing.T) {
	text := longFile("13/1/2020") + "1,1/13/2020,\n1,bad,\n"
	expectError(t, text, Options{}, fmt.Sprintf(`line %d, column "date", value "1/13/2020"`, 2*manyRows+2))
}

func TestUnsettledRowsAreLimited(t *testing.T) {
	_, err := Read(t.Context(), endlessRows(padding+",1/2/2020\n"), "f.csv", Options{}, testMemory, func([]Group) error {
		return errors.New("an unsettled row was emitted")
	})
	if fault, ok := errors.AsType[*RowError](err); !ok || !strings.Contains(fault.Cause, "--day-first or --month-first") {
		t.Errorf("got %v", err)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Read(ctx, endlessRows("7,2020-01-02\n"), "f.csv", Options{}, testMemory, func([]Group) error {
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEmitErrorEndsTheRead(t *testing.T) {
	full, calls := errors.New("disk full"), 0
	_, err := Read(t.Context(), endlessRows("7,2020-01-02\n"), "f.csv", Options{}, testMemory, func([]Group) error {
		calls++
		return full
	})
	if !errors.Is(err, full) || calls != 1 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func BenchmarkRead(b *testing.B) {
	var text strings.Builder
	text.WriteString("user_id,timestamp\n")
	for i := range 1_000_000 {
		fmt.Fprintf(&text, "%d,2020-%02d-%02d 12:34:56\n", i*7919%10_000_000, i%12+1, i%28+1)
	}
	b.SetBytes(int64(text.Len()))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Read(b.Context(), strings.NewReader(text.String()), "f.csv", Options{}, testMemory, func([]Group) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
