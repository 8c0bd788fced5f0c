package importer

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// testMemory leaves Parquet only its least room.
const testMemory = 16 << 20

// read imports text, and returns its facts as sorted lines such as "active 2020-01-02 7".
// Text ids are quoted.
func read(t *testing.T, text string, opts Options) ([]string, Summary, error) {
	t.Helper()
	facts := map[string]bool{}
	summary, err := Read(t.Context(), strings.NewReader(text), "f.csv", opts, testMemory, func(groups []Group) error {
		for _, g := range groups {
			prefix := g.Name
			if g.Kind != Segment {
				prefix += " " + g.Day.String()
			}
			if len(g.Numbers)+len(g.Texts) == 0 {
				t.Errorf("%s is empty", prefix)
			}
			for _, n := range g.Numbers {
				facts[fmt.Sprintf("%s %d", prefix, n)] = true
			}
			for _, id := range g.Texts {
				facts[fmt.Sprintf("%s %q", prefix, id)] = true
			}
		}
		return nil
	})
	return slices.Sorted(maps.Keys(facts)), summary, err
}

func expectFacts(t *testing.T, text string, opts Options, want ...string) Summary {
	t.Helper()
	got, summary, err := read(t, text, opts)
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	return summary
}

func expectError(t *testing.T, text string, opts Options, want string) {
	t.Helper()
	if _, _, err := read(t, text, opts); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(text))
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

const clean = "user_id,date\n7,2020-01-02\nann,2020-01-13\n"

var byPosition = Options{User: "1", Time: "2"}

func TestSpellingsOfOneFile(t *testing.T) {
	const rows = "7,2020-01-02\nann,2020-01-13\n"
	tests := map[string]struct {
		text string
		opts Options
	}{
		"clean":              {text: clean},
		"tabs":               {text: strings.ReplaceAll(clean, ",", "\t")},
		"pipes":              {text: strings.ReplaceAll(clean, ",", " | ")},
		"semicolons":         {text: "user;date;price\n7;2020-01-02;1,5\nann;2020-01-13;2,5"},
		"padded":             {text: " user  date n\n 7 2020-01-02  1\n ann 2020-01-13  2 \n"},
		"padded with spaces": {text: "User ID   Login time\n7         2020-01-02 10:00\nann       2020-01-13 11:00\n"},
		"psql":               {text: " user_id | date\n---------+------\n 7 | 2020-01-02\n ann | 2020-01-13\n(2 rows)\n"},
		"mysql":              {text: "+---+---+\n| uid | day |\n+---+---+\n| 7 | 2020-01-02 |\n| ann | 2020-01-13 |\n+---+---+\n2 rows in set (0.00 sec)\n"},
		"sqlcmd":             {text: "uid,day\n---,---\n" + rows + "\n(2 rows affected)\n"},
		"declared separator": {text: "sep=^\r\n" + strings.ReplaceAll(clean, ",", "^")},
		"CRLF":               {text: strings.ReplaceAll(clean, "\n", "\r\n")},
		"CR":                 {text: strings.ReplaceAll(clean, "\n", "\r")},
		"trailing separator": {text: strings.ReplaceAll(clean, "\n", ",\n")},
		"empty rows":         {text: "\n,\nuser_id,date\n  \n7,2020-01-02\n,,,\nann,2020-01-13\n\n"},
		"quoted":             {text: "\"user\",\"note\",\"date\"\n\"7\",\"a,\n\"\"b\"\"\",2020-01-02\n\" ann \",,2020-01-13\n"},
		"title":              {text: "Logins by user and date\n\n" + clean},
		"padded title":       {text: "Logins by date,\nSource,crm\n" + clean},
		"header spelling":    {text: " Customer ID ,InvoiceDate\n" + rows},
		"Chinese header":     {text: "用户ID,时间\n" + rows},
		"date beside time":   {text: "id,uid,date,time\n1,7,2020-01-02,10:00\n2,ann,2020-01-13,11:00\n"},
		"concatenated":       {text: "\ufeffuser_id,date\n7,2020-01-02\n\ufeff\"User_ID\",date\nann,2020-01-13\n"},
		"unused bad bytes":   {text: "user,date,note\n7,2020-01-02,caf\xe9\nann,2020-01-13,\n"},
		"UTF-16":             {text: "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"},
		"GBK":                {"\xd3\xc3\xbb\xa7,\xca\xb1\xbc\xe4\n" + rows, Options{Encoding: "gbk"}},
		"gzip":               {text: gzipped(t, clean)},
		"zstd":               {text: string(zstd.EncodeTo(nil, []byte(clean)))},
		"day first":          {text: "user,date\n7,2/1/2020\nann,13/1/2020\n"},
		"month first":        {text: "user,date\nann,1/2/2020x\n7,1/2/2020\nann,1/13/2020\n", opts: Options{SkipBadRows: true}},
		"given names":        {"Who,When\n" + rows, Options{User: "who", Time: "WHEN"}},
		"unnamed user":       {",date\n" + rows, Options{User: "1"}},
		"unusual header":     {"who,when\n" + rows, byPosition},
		"no header":          {rows, byPosition},
		"no header, a title": {"Our logins,\n" + rows, byPosition},
		"no header, words":   {"ann,Jan 13 2020,user,day\n7,Jan 2 2020,user,day\n", byPosition},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			s := expectFacts(t, test.text, test.opts, "active 2020-01-02 7", `active 2020-01-13 "ann"`)
			if s.Imported() != 2 || s.RowsWithoutUser != 0 {
				t.Errorf("got summary %+v", s)
			}
		})
	}
}

func TestEventsSegmentsAndSummary(t *testing.T) {
	const text = "UID,ts,Action,Country\n" +
		"17850.0,1577894400,buy,NA\n" +
		"00001,1577894399,cafe\u0301,\n" +
		"NA,1500000000,buy,FR\n" +
		"8,never,buy,FR\n" +
		"9,1600000000,buy,F\x01R\n"
	opts := Options{EventColumn: "action", Segments: []string{"country"}, Zone: time.FixedZone("", 8*3600), SkipBadRows: true}
	s := expectFacts(t, text, opts, "Country:NA 17850", "buy 2020-01-02 17850", `café 2020-01-01 "00001"`)
	got := fmt.Sprintln(s.UserColumn, s.TimeColumn, s.EventColumn, s.Rows, s.RowsWithoutUser, s.BadRows, s.FirstDay, s.LastDay, s.FirstBadRow.Line)
	if want := "UID ts Action 5 1 2 2020-01-01 2020-01-02 5\n"; got != want {
		t.Errorf("got summary %q, want %q", got, want)
	}
}

func TestSegmentWithoutHeader(t *testing.T) {
	opts := Options{User: "1", Time: "2", Event: "login", Segments: []string{"3"}}
	expectFacts(t, "7,20200102,fr", opts, "column3:fr 7", "login 2020-01-02 7")
}

func TestHeaderAlone(t *testing.T) {
	if s := expectFacts(t, "user,date", Options{}); s != (Summary{Format: Delimited, UserColumn: "user", TimeColumn: "date"}) {
		t.Errorf("got summary %+v", s)
	}
}

func TestRefusals(t *testing.T) {
	skip := Options{SkipBadRows: true}
	archive := gzipped(t, clean)
	tests := map[string]struct {
		text string
		opts Options
		want string
	}{
		"empty":             {text: "\n\n", want: "f.csv: the file is empty"},
		"binary":            {text: "PAR1\x00\x01", want: "not delimited text"},
		"one column":        {text: "user\n7\n", want: "a user and a time are needed"},
		"truncated archive": {text: archive[:len(archive)-4], want: "cut short"},
		"no header":         {text: "7,2020-01-02\n", want: `--user and --time as positions from 1. The file has no header, and its first row is: 1 "7", 2 "2020-01-02"`},
		"no user":           {text: "id,date\n7,2020-01-02\n", want: `--user. The columns are: 1 "id", 2 "date"`},
		"two users":         {text: "uid,user_id,date\n7,8,2020-01-02\n", want: `both "uid" and "user_id" could be the user`},
		"two times":         {text: "uid,date,ts\n7,2020-01-02,1577894400\n", want: "choose one with --time"},
		"unknown column":    {clean, Options{EventColumn: "kind"}, `--event-column "kind": no column has that name`},
		"bad position":      {clean, Options{User: "3"}, "--user 3: there is no column"},
		"one column twice":  {clean, Options{User: "2"}, "both the user and the time"},
		"two events":        {clean, Options{Event: "a", EventColumn: "1"}, "not both"},
		"unknown encoding":  {clean, Options{Encoding: "klingon"}, `--encoding "klingon"`},
		"header encoding":   {text: "\xd3\xc3\xbb\xa7,\xca\xb1\xbc\xe4\n7,2020-01-02\n", want: "--encoding"},
		"value encoding":    {text: clean + "caf\xe9,2020-01-02\n", want: `line 4, column "user_id", value "caf\xe9": not valid text; name the file's encoding with --encoding`},
		"true lines":        {text: "Title\n\nuser,date,note\n7,2020-01-02,\"a\nb\"\n8,41752,\n", want: `f.csv, line 6, column "date", value "41752"`},
		"no time":           {text: clean + "8,\n", want: "no time (--skip-bad-rows"},
		"shifted columns":   {text: clean + "8,2020-01-02,x\n", want: "the number of fields is 3, but the first row has 2"},
		"short row":         {text: clean + "8\n", want: "the number of fields is 1"},
		"bad first row":     {"ann,2020-13-45\n7,2020-01-02\n", byPosition, "line 1,"},
		"undated first row": {"ann,NA\n7,2020-01-02\n", byPosition, "line 1,"},
		"data above header": {text: "8,2020-01-02\n" + clean, want: "the header is below it, on line 2"},
		"other header":      {text: clean + "date,user_id\n2020-01-02,8\n", want: "line 4,"},
		"open quote":        {clean + "\"8,2020-01-02\n9,2020-01-02\n", skip, "line 4: a quote opens a field and is never closed"},
		"all rows bad":      {"user,date\n7,41752\n", skip, "no row of the file could be imported"},
		"unsettled order":   {text: "user,date\n7,1/1/2020\n7,1/2/2020\n", want: `line 3, column "date", value "1/2/2020": the day or the month could come first`},
		"both orders":       {"user,date\n7,1/13/2020\n7,13/1/2020\n", skip, `line 3, column "date", value "13/1/2020": day and month are the other way round from "1/13/2020" on line 2`},
		"wide row":          {clean + strings.Repeat(",", MaxColumns), skip, "more than 4096 columns"},
		"long row":          {clean + strings.Repeat("x", 3*MaxRowBytes), skip, "longer than 1048576 bytes"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { expectError(t, test.text, test.opts, test.want) })
	}
}
