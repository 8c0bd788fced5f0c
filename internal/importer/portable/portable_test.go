package portable

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"runtime"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

func serialized(t testing.TB, b io.WriterTo) []byte {
	t.Helper()
	var out bytes.Buffer
	if _, err := b.WriteTo(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

var errMany = errors.New("too many values for a test")

func valuesOf(file []byte) (values []uint64, err error) {
	err = Read(bytes.NewReader(file), func(c Container) error {
		if values = c.AppendValues(values); len(values) > 1<<20 {
			return errMany
		}
		return nil
	})
	return values, err
}

// rangesOf makes a set of each five bytes: upper bits, a container, a first value, a count and a step.
func rangesOf(recipe []byte) *roaring64.Bitmap {
	b := roaring64.New()
	for r := range slices.Chunk(recipe[:min(len(recipe), 100)/5*5], 5) {
		for i := range uint64(r[3]) * uint64(r[3]) / 4 {
			b.Add(uint64(r[0]%4)<<62 + uint64(r[1])<<16 + uint64(r[2])<<8 + i*uint64(1+r[4]%4))
		}
	}
	return b
}

var recipes = [][]byte{{}, {0, 0, 0, 2, 0}, {0, 1, 255, 200, 0, 0, 3, 0, 255, 1, 0, 5, 9, 128, 2, 0, 7, 0, 9, 3, 3, 255, 255, 90, 0}}

func FuzzLibraryFilesAreRead(f *testing.F) {
	for _, recipe := range recipes {
		f.Add(recipe, false)
		f.Add(recipe, true)
	}
	f.Fuzz(func(t *testing.T, recipe []byte, withRuns bool) {
		wide, narrow := rangesOf(recipe), roaring.New()
		all := wide.ToArray()
		small, _ := slices.BinarySearch(all, 1<<32)
		for _, value := range all[:small] {
			narrow.Add(uint32(value))
		}
		if withRuns {
			wide.RunOptimize()
			narrow.RunOptimize()
		}
		for b, want := range map[io.WriterTo][]uint64{wide: all, narrow: all[:small]} {
			file := serialized(t, b)
			if got, err := valuesOf(file); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%T: got %d values and %v, want %d", b, len(got), err, len(want))
			}
			if _, err := valuesOf(file[:len(file)-1]); !errors.Is(err, ErrDamaged) {
				t.Fatalf("%T: without its last byte, got %v", b, err)
			}
		}
	})
}

func FuzzAcceptedFilesAgreeWithTheLibrary(f *testing.F) {
	for _, recipe := range recipes {
		b := rangesOf(recipe)
		b.RunOptimize()
		f.Add(serialized(f, b))
	}
	f.Add(serialized(f, roaring.BitmapOf(1, 5, 1<<20)))
	f.Add(serialized(f, roaring.Flip(roaring.BitmapOf(9), 5, 70000)))
	f.Add([]byte("\xff\xff\xff\xff\x00\x00\x00\x00\x00\x00\x00\x00" + plainCookie + "\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, file []byte) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_ = Read(bytes.NewReader(file), func(Container) error { return nil })
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 4<<20 {
			t.Fatalf("%d bytes were allocated", after.TotalAlloc-before.TotalAlloc)
		}
		got, err := valuesOf(file)
		if errors.Is(err, ErrDamaged) || errors.Is(err, errMany) {
			return
		}
		if !isWide(string(file)) { // One bitmap, whose upper bits are zero.
			file = append([]byte{1, 11: 0}, file...)
		}
		want := roaring64.New()
		if _, libraryErr := want.ReadFrom(bytes.NewReader(file)); err != nil || libraryErr != nil || !slices.Equal(got, want.ToArray()) {
			t.Fatalf("got %d values and %v, and the library %d and %v", len(got), err, want.GetCardinality(), libraryErr)
		}
	})
}

func TestUnsoundContainers(t *testing.T) {
	shorts := func(values ...uint16) string {
		data, _ := binary.Append(nil, binary.LittleEndian, values)
		return string(data)
	}
	oneOfRuns := func(count uint16, runs ...uint16) string {
		return runCookie + "\x00\x00\x01" + shorts(0, count-1, uint16(len(runs)/2)) + shorts(runs...)
	}
	if got, err := valuesOf([]byte(oneOfRuns(3, 7, 1, 9, 0))); err != nil || !slices.Equal(got, []uint64{7, 8, 9}) {
		t.Errorf("runs that touch give %v, %v", got, err)
	}
	for name, file := range map[string]string{
		"overlapping runs":    oneOfRuns(3, 7, 1, 8, 0),
		"a run past the end":  oneOfRuns(2, 65535, 1),
		"a wrong count":       oneOfRuns(5, 7, 1),
		"no runs":             oneOfRuns(1),
		"a repeated value":    plainCookie + shorts(1, 0, 0, 1, 0, 0, 7, 7),
		"a repeated key":      plainCookie + shorts(2, 0, 3, 0, 3, 0, 0, 0, 0, 0, 1, 2),
		"too few bits":        plainCookie + shorts(1, 0, 0, 5000, 0, 0) + string(make([]byte, 8192)),
		"repeated upper bits": shorts(2, 0, 0, 0, 1, 0) + oneOfRuns(1, 7, 0) + shorts(1, 0) + oneOfRuns(1, 8, 0),
	} {
		if got, err := valuesOf([]byte(file)); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}
