package importer

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/internal/export"
)

var errEnough = errors.New("enough rows for a test")

// readAny reads bytes that may be anything. That must take bounded memory, and give only valid ids and days.
func readAny(t *testing.T, file string, opts Options) error {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ids := int64(0)
	summary, err := Read(ctx, strings.NewReader(file), "f", opts, testMemory, func(groups []Group) error {
		for _, g := range groups {
			for _, id := range g.Texts {
				if _, isNumber := canonicalNumber(id); id == "" || len(id) > MaxValueBytes || export.CheckText(id) != nil || isNumber && g.Kind != Sketch {
					t.Errorf("%q is given as a text id", id)
				}
			}
			if g.Name == "" || !g.Day.Valid() {
				t.Errorf("a group has the name %q and the day %v", g.Name, g.Day)
			}
			if ids += int64(len(g.Numbers) + len(g.Texts)); ids > 1<<16 {
				return errEnough
			}
		}
		return nil
	})
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 8*minParquetBytes {
		t.Errorf("%d MiB were allocated", (after.TotalAlloc-before.TotalAlloc)>>20)
	}
	if err == nil && (ids < summary.Imported() || len(opts.Segments) == 0 && ids != summary.Imported()) {
		t.Errorf("%d ids came of %+v", ids, summary)
	}
	return err
}

func FuzzText(f *testing.F) {
	for _, text := range []string{
		clean, "sep=;\nTitle\n\"uid\";ts\n17850.0;1577894400\nNA;\n", " user  date\n a b  1/13/2020\n", "\xff\xfeu\x00",
		`{"p":{"uid":"\u0061","time":"2020-01-02"}}`, `::1 - - [02/Jan/2020:23:30:00 -0100] "GET / HTTP/1.1" 200 5`,
		"event,day,user_id,in_segment\na,2020-01-02,'=1,\n,,7,vip\n",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if readAny(t, text, Options{}) != nil {
			_ = readAny(t, text, Options{User: "1", Time: "2", Order: DayFirst, SkipBadRows: true})
			_ = readAny(t, text, Options{Save: "vip"})
		}
	})
}

// FuzzParquet changes a few bytes of a real file, since the fuzzer's own changes would mostly move the footer.
func FuzzParquet(f *testing.F) {
	var files []string
	for i, name := range []string{"snappy", "zstd-v2", "gzip", "lz4"} {
		files = append(files, fixture(f, name))
		f.Add(uint8(i), []byte{0, 9, 0xff, 0xff, 0xf0, 0x7f})
	}
	f.Fuzz(func(t *testing.T, which uint8, edits []byte) {
		file := []byte(files[int(which)%len(files)])
		for edit := range slices.Chunk(edits[:len(edits)/3*3], 3) {
			file[(int(edit[0])<<8|int(edit[1]))%len(file)] = edit[2]
		}
		_ = readAny(t, string(file), everyParquetColumn)
	})
}

func FuzzExportsAreReadBack(f *testing.F) {
	f.Add("login", "7", "NA")
	f.Add("=a, \"b\"", " 17850.0 ", "'\ufeff;\\")
	f.Add("\ufeffevent", "user_id", "2020-01-02")
	f.Fuzz(func(t *testing.T, name, first, second string) {
		for _, text := range []string{name, first, second} {
			if text == "" || len(text) > MaxValueBytes || export.CheckText(text) != nil {
				return
			}
		}
		fact := func(set, id string) string {
			if _, isNumber := canonicalNumber(id); isNumber {
				return set + " " + id
			}
			return fmt.Sprintf("%s %q", set, id)
		}
		want := []string{fact(name+" 1970-01-02", first), fact(name+" 1970-01-02", second), fact(name, second)}
		for _, format := range []export.Format{export.CSV, export.JSONLines, export.Parquet} {
			var file strings.Builder
			w, err := export.NewWriter(&file, format)
			if err == nil {
				err = errors.Join(w.Write(export.Set{Name: name, Day: 1, Dated: true}, []string{first, second}), w.Write(export.Set{Name: name}, []string{second}), w.Close())
			}
			if err != nil {
				t.Fatal(err)
			}
			expectFacts(t, file.String(), Options{}, slices.Compact(slices.Sorted(slices.Values(want)))...)
		}
	})
}
