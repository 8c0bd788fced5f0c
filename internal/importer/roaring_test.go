package importer

import (
	"io"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/rollcall/rollcall/internal/calendar"
)

func serialized(t *testing.T, b io.WriterTo) string {
	t.Helper()
	var out strings.Builder
	if _, err := b.WriteTo(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestRoaring(t *testing.T) {
	vip, narrow, wide := Options{Save: "vip"}, serialized(t, roaring.BitmapOf(1, 1<<32-1)), serialized(t, roaring64.BitmapOf(7, 1<<64-1))
	expectFacts(t, narrow, vip, "vip 1", "vip 4294967295")
	expectFacts(t, gzipped(t, wide), Options{Event: "buy", Day: new(calendar.Day(1))}, "buy 1970-01-02 18446744073709551615", "buy 1970-01-02 7")
	expectFacts(t, serialized(t, roaring.New()), vip)
	expectFacts(t, serialized(t, roaring64.New()), vip)
	expectError(t, wide, Options{}, "give --save NAME")
	expectError(t, clean, Options{Save: "vip", Format: Roaring}, "not a portable Roaring file")
	expectError(t, narrow+narrow, vip, "bytes follow its end")
	expectError(t, wide[:len(wide)-1], vip, "damaged")
	expectError(t, "\xff\xff\xff\xff"+wide[4:], vip, "damaged")
	expectFacts(t, ";0;2020-01-02\n", Options{User: "2", Time: "3"}, "active 2020-01-02 0")
}

func TestBillionsOfLargeIDsAreRefusedBeforeAnyIsEmitted(t *testing.T) {
	b := roaring64.BitmapOf(1)
	b.AddRange(1<<40, 1<<40+1<<31)
	b.RunOptimize()
	if facts, _, err := read(t, serialized(t, b), Options{Save: "vip"}); len(facts) > 0 || err == nil || !strings.Contains(err.Error(), "more than 10000000 values") {
		t.Errorf("got %d facts and %v", len(facts), err)
	}
}

func TestRoaringThatBeginsWithoutANUL(t *testing.T) {
	b := roaring.New()
	for i := range uint64(8 * headBytes) {
		b.AddRange(i<<16, i<<16+10)
	}
	b.RunOptimize()
	if _, s, err := read(t, serialized(t, b), Options{Save: "vip"}); err != nil || s.Rows != int64(b.GetCardinality()) {
		t.Errorf("got %+v, %v", s, err)
	}
}
