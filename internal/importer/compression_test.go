package importer

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// zstdBomb grows to a head and then 64 GiB of a text.
func zstdBomb(head, repeated string) string {
	frame := zstd.EncodeTo(nil, bytes.Repeat([]byte(repeated), 4<<20/len(repeated)))
	return string(slices.Concat(zstd.EncodeTo(nil, []byte(head)), bytes.Repeat(frame, 16<<10)))
}

func TestCompressionBombsAreRefused(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	for name, file := range map[string]string{
		"rows":    zstdBomb("user,date,note\n", "7,2020-01-02,"+padding+"\n"),
		"Parquet": zstdBomb("PAR1\x15", "\x00"),
	} {
		_, err := Read(t.Context(), strings.NewReader(file), "f", Options{}, testMemory, func([]Group) error { return nil })
		if !errors.Is(err, errExpansion) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	expectError(t, zstdBomb(clean, "x"), Options{}, "longer than 1048576 bytes")
}

func TestZstdWindowIsLimited(t *testing.T) {
	const frameWithWindowOf2GiB = "\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00"
	expectError(t, frameWithWindowOf2GiB, Options{}, "zstd window of more than 128 MiB")
}

func TestForeignFormatsAreNamed(t *testing.T) {
	for head, want := range map[string]string{
		"PK\x03\x04\x14\x00": "zip archive", "\xfd7zXZ\x00\x00": "xz is not read", "REDIS0012\xfa\x09redis-ver": "redis://",
		"a.csv" + strings.Repeat("\x00", 252) + "ustar  \x00": "tar archive",
	} {
		expectError(t, head, Options{}, want)
	}
	expectFacts(t, "REDIS001,2020-01-02\n", byPosition, `active 2020-01-02 "REDIS001"`)
}

func TestBzip2(t *testing.T) {
	file, err := os.ReadFile("testdata/clean.csv.bz2")
	if err != nil {
		t.Fatal(err)
	}
	expectFacts(t, string(file), Options{}, "active 2020-01-02 7", `active 2020-01-13 "ann"`)
}
