package importer

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/parquet"
)

// fixture returns a file that testdata/parquet.sql made.
func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".parquet"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func fixtureFacts(firstDay int) (facts []string) {
	for i := range 300 {
		if i%7 != 3 {
			facts = append(facts, fmt.Sprintf("active 2020-01-0%d %d", firstDay+i%3, i))
		}
	}
	slices.Sort(facts)
	return facts
}

func TestParquetTypesAndEncodings(t *testing.T) {
	east := time.FixedZone("", 2*3600)
	for _, name := range []string{"snappy", "zstd-v2", "gzip", "lz4"} {
		file := fixture(t, name)
		for _, user := range []string{"", "narrow", "floating", "fixed", "text", "nested.id"} {
			if s := expectFacts(t, file, Options{User: user}, fixtureFacts(1)...); s.Rows != 300 || s.RowsWithoutUser != 43 {
				t.Errorf("%s, %s: got summary %+v", name, user, s)
			}
		}
		for column, firstDay := range map[string]int{"ts": 1, "nanos": 1, "born": 1, "written": 1, "instant": 2} {
			expectFacts(t, file, Options{Time: column, Zone: east}, fixtureFacts(firstDay)...)
		}
		for column, want := range map[string]string{"huge": "18446744073709551615", "uuid": `"123e4567-e89b-12d3-a456-426614174000"`} {
			expectFacts(t, file, Options{User: column, Segments: []string{"even"}},
				"active 2020-01-01 "+want, "active 2020-01-02 "+want, "active 2020-01-03 "+want, "even:false "+want, "even:true "+want)
		}
		expectError(t, file, Options{User: "rounded"}, `row 1, column "rounded", value "1e+17": this id was saved as a floating-point number`)
	}
	expectFacts(t, gzipped(t, fixture(t, "snappy")), Options{}, fixtureFacts(1)...)
}

var everyParquetColumn = Options{Segments: strings.Fields("narrow floating fixed text even uuid born")}

// readDamaged reads many changed copies of a file, none of which may panic or take much memory.
func readDamaged(t *testing.T, file string, copies int, opts Options) {
	t.Helper()
	rng, refused := rand.New(rand.NewPCG(1, 2)), 0
	for i := range copies {
		damaged := []byte(file)
		for range 1 + i%8 {
			damaged[rng.IntN(len(damaged))] = []byte{0, 0x7f, 0xff, byte(rng.Uint32())}[rng.IntN(4)]
		}
		if readAny(t, string(damaged), opts) != nil {
			refused++
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func TestDamagedParquet(t *testing.T) {
	for _, name := range []string{"snappy", "zstd-v2"} {
		file := fixture(t, name)
		readDamaged(t, file, 300, everyParquetColumn)
		expectError(t, file[:len(file)-1], Options{}, "cut short")
	}
	nested := strings.Repeat("\xfc", 1<<20)
	expectError(t, "PAR1\x15"+nested+string(binary.LittleEndian.AppendUint32(nil, uint32(len(nested))))+"PAR1", Options{}, "nested")
}

func parquetOf(t *testing.T, users ...string) string {
	t.Helper()
	var file strings.Builder
	user, day := parquet.Field{Name: "user"}, parquet.Field{Name: "day", IsDate: true}
	w, err := parquet.NewWriter(&file, &user, &day)
	user.AddTexts(users)
	day.RepeatDate(len(users), 1)
	if err := errors.Join(err, w.EndRows(len(users)), w.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestHeavyParquetPages(t *testing.T) {
	long := strings.Repeat("x", heavyPageBytes/2)
	s := expectFacts(t, parquetOf(t, "7", long, "8"), Options{SkipBadRows: true}, "active 1970-01-02 7", "active 1970-01-02 8")
	if s.Rows != 3 || s.FirstBadRow == nil || s.FirstBadRow.Line != 2 {
		t.Errorf("got summary %+v", s)
	}
	expectError(t, parquetOf(t, long, long, long, long), Options{}, `column "user": a page: it needs more than 32 MiB of memory at once; raise --memory`)
}
