package rollcall

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

var awkwardIDs = []string{
	"0", "7", "007", "17850", "17850.0", "1.38E+10", "17,850", "NA", "null", `\N`, "#REF!", "=1+1", "-5", "+5", "@a", "'", "'=1", "a;=1",
	" padded ", " ", `"`, `a"b\`, "user_id", "用户", "e\u0301", "\ufffd", "\ufeffa", "\u2028", "68719476736", "18446744073709551615", "18446744073709551616",
}

func TestExportRoundTrip(t *testing.T) {
	from, ctx := newFixture(t, 64<<20), t.Context()
	loader := from.db.NewLoader()
	for _, set := range []Set{EventDay("=e\u0301, x ", -25567), EventDay("NA", 84005), Segment("NA"), Segment(" '")} {
		must(t, loader.Add(set, awkwardIDs...))
	}
	// Enough for several row groups and chunks.
	many := make([]string, 10_000)
	for i := range many {
		many[i] = fmt.Sprintf("%01000d", i)
	}
	must(t, loader.Add(Segment("many"), many...))
	_, err := loader.Commit(ctx)
	must(t, err)

	for _, format := range []ExportFormat{ExportCSV, ExportJSONLines, ExportParquet} {
		var file bytes.Buffer
		summary, err := from.db.Export(ctx, &file, format)
		must(t, err)
		if want := (ExportSummary{Events: 2, Segments: 3, Rows: uint64(4*len(awkwardIDs) + len(many))}); summary != want {
			t.Errorf("%s: got %+v, want %+v", format, summary, want)
		}
		to := newFixture(t, 64<<20)
		_, err = to.db.Import(ctx, &file, "export", ImportOptions{})
		must(t, err)
		for _, query := range []string{"\"=e\u0301, x \"[1900-01-01]", "NA[2199-12-31]", "NA", `" '"`, "many"} {
			if got, want := slices.Sorted(slices.Values(to.users(query))), slices.Sorted(slices.Values(from.users(query))); !slices.Equal(got, want) {
				t.Errorf("%s: %s has %.20q, want %.20q", format, query, got, want)
			}
		}
	}

	var file bytes.Buffer
	_, err = from.db.Export(ctx, &file, ExportCSV, "NA", "\"=e\u0301, x \"")
	must(t, err)
	records, err := csv.NewReader(&file).ReadAll()
	must(t, err)
	for _, field := range slices.Concat(records...) {
		if strings.IndexAny(strings.TrimSpace(field), "=+-@") == 0 {
			t.Errorf("a spreadsheet would run %q", field)
		}
	}
}

// writerFunc lets a test act in the middle of an export.
type writerFunc func([]byte)

func (w writerFunc) Write(p []byte) (int, error) {
	w(p)
	return len(p), nil
}

func TestExportIsOfOneInstant(t *testing.T) {
	f, ctx := newFixture(t, 64<<20), t.Context()
	loader := f.db.NewLoader()
	for day := range Day(3) {
		must(t, loader.AddBits(EventDay("e", day), slices.Repeat([]uint64{1<<64 - 1}, 100)))
	}
	_, err := loader.Commit(ctx)
	must(t, err)
	summary, err := f.db.Export(ctx, writerFunc(func([]byte) {
		_, err := f.db.DropDay(ctx, "e", 2)
		must(t, err)
	}), ExportCSV)
	if err != nil || summary.Rows != 3*6400 {
		t.Errorf("got %+v, %v", summary, err)
	}
}

func TestExportRefuses(t *testing.T) {
	f, ctx := newFixture(t, 64<<20), t.Context()
	_, err := f.db.AddToSegment(ctx, "raw", "\xff")
	must(t, err)
	if _, err := f.db.Export(ctx, new(bytes.Buffer), ExportJSONLines); err == nil || !strings.Contains(err.Error(), `user "\xff"`) {
		t.Errorf("an id that is not text gave %v", err)
	}
	if _, err := f.db.Export(ctx, new(bytes.Buffer), ExportCSV, "rwa"); !errors.Is(err, ErrUnknownName) {
		t.Errorf("an unknown name gave %v", err)
	}
}

func TestWriteRoaring(t *testing.T) {
	f, ctx := newFixture(t, 64<<20), t.Context()
	write := func(id string) (file *bytes.Buffer, bits int, err error) {
		_, err = f.db.AddToSegment(ctx, "s", "7", id)
		must(t, err)
		file = new(bytes.Buffer)
		bits, err = f.db.WriteRoaring(ctx, file, "s", false)
		return file, bits, err
	}
	narrow, wide := roaring.New(), roaring64.New()
	file, bits, err := write("4294967295")
	if _, readErr := narrow.ReadFrom(file); errors.Join(err, readErr) != nil || bits != 32 || !narrow.Equals(roaring.BitmapOf(7, 1<<32-1)) {
		t.Errorf("got %s in %d bits: %v, %v", narrow, bits, err, readErr)
	}
	file, bits, err = write("18446744073709551615")
	if _, readErr := wide.ReadFrom(file); errors.Join(err, readErr) != nil || bits != 64 || !wide.Equals(roaring64.BitmapOf(7, 1<<32-1, 1<<64-1)) {
		t.Errorf("got %s in %d bits: %v, %v", wide, bits, err, readErr)
	}
	if file, _, err = write("007"); err == nil || file.Len() > 0 {
		t.Errorf("user 007 gave %d bytes and %v", file.Len(), err)
	}
}
