package importer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/internal/calendar"
)

func TestJSONLines(t *testing.T) {
	for _, text := range []string{
		`{"user_id":7,"date":"2020-01-02"}` + "\n" + `{"date":"2020-01-13","user_id":"ann"}`,
		"\ufeff\r\n" + `{ "uid" : 7.0 , "ts" : 1577923200 }` + "\r\n\r\n" + `{"uid":"\u0061nn","ts":1578873600000}` + "\r\n" + `{"uid":null}`,
		`{"items":[{"distinct_id":1}],"properties":{"distinct_id":"7","time":"2020-01-02","x":NaN}}` + "\n" +
			`{"properties":{"o":{},"distinct_id":"ann","time":"2020-01-13"}}` + "\n{}",
	} {
		expectFacts(t, text, Options{}, "active 2020-01-02 7", `active 2020-01-13 "ann"`)
	}
	const first = `{"user":1,"day":"2020-01-02"}` + "\n"
	for line, want := range map[string]string{
		`{"user":2,"day":"2020-01-02"`:           "ends inside",
		`{"user":2x,"day":"2020-01-02"}`:         "not valid JSON at byte 9",
		`{"user":2,"day":"2020-01-02"}{}`:        "not valid JSON at byte 30",
		`{"user":[2],"day":"2020-01-02"}`:        "an array or an object",
		`{"user":2,"user":3,"day":"2020-01-02"}`: "twice",
		`{"user":1.38e10,"day":"2020-01-02"}`:    "lost digits",
		`{"user":2}`:                             "no time",
		`{"a":` + strings.Repeat("[", 1000):      "nested more than",
	} {
		expectError(t, first+line, Options{}, "line 2")
		expectError(t, first+line, Options{}, want)
		expectFacts(t, first+line, Options{SkipBadRows: true}, "active 2020-01-02 1")
	}
	expectError(t, "// exported\n"+first, Options{}, `line 1, value "// exported": the line is not a JSON object`)
	expectError(t, "["+first+"]", Options{}, "jq -c '.[]'")
	expectError(t, "{\n  \"user\": 1\n}", Options{}, "each object must be on one line")
	expectFacts(t, "{A1},2020-01-02\n", Options{User: "1", Time: "2"}, `active 2020-01-02 "{A1}"`)
}

// Chunks share their memory, so what outlives one must have been copied.
func TestValuesOutliveTheirChunks(t *testing.T) {
	var text strings.Builder
	text.WriteString(`{"user":"early","day":"1/2/2020","e":"first"}` + "\n" + `{"user":"x","day":"never","e":"first"}` + "\n")
	for range 20 * batchesInFlight() {
		fmt.Fprintf(&text, `{"pad":%q}`+"\n", strings.Repeat("p", 150_000))
	}
	text.WriteString(`{"user":"late","day":"13/2/2020","e":"second"}`)
	s := expectFacts(t, text.String(), Options{EventColumn: "e", SkipBadRows: true}, `first 2020-02-01 "early"`, `second 2020-02-13 "late"`)
	if s.FirstBadRow == nil || s.FirstBadRow.Value != "never" || s.FirstBadRow.Line != 2 {
		t.Errorf("the first bad row is %v", s.FirstBadRow)
	}
}

func TestAccessLogs(t *testing.T) {
	const when = ` [02/Jan/2020:23:30:00 -0100] `
	const common = `192.0.2.1 - -` + when + `"GET /a?b=1 HTTP/1.1" 200 5`
	for _, line := range []string{
		common,
		common + ` "-" "Agent \"x\" [y]" 0.004`,
		`example.com:443 ` + common,
		`192.0.2.1, 10.0.0.1 - Ann Lee` + when + `"GET /a#top HTTP/2.0" 304 -`,
	} {
		expectFacts(t, line+"\n", Options{UVBy: "path"}, `active 2020-01-03 "192.0.2.1"`, `uv:/a 2020-01-03 "192.0.2.1"`)
	}
	expectFacts(t, `::1 - -`+when+`"\x16\x03 \x01" 400 0`, Options{UVBy: "path"}, `active 2020-01-03 "::1"`)

	proxied := common + ` "-" "Agent" "198.51.100.7, 10.0.0.1"` + "\n" + common + ` "-" "Agent" "-"`
	expectFacts(t, proxied, Options{User: "forwarded-for"}, `active 2020-01-03 "192.0.2.1"`, `active 2020-01-03 "198.51.100.7"`)
	expectError(t, common, Options{User: "forwarded_for"}, "no column has that name")
	expectError(t, common+"\n"+common[:40], Options{}, "line 2")
	expectError(t, clean, Options{Format: AccessLog}, "not a line of an access log")
}

func TestListsOfIDs(t *testing.T) {
	vip := Options{Save: "vip"}
	for text, user := range map[string]string{
		"7\nann": "",
		"\ufeff\r\nUser ID\r\n7.0\r\nNA\r\n ann \r\n": "",
		"\"id\"\n\"7\"\n\"ann\"\n":                    "",
		"who\n7\nann\n":                               "Who",
		"ann\n7\n":                                    "1",
	} {
		expectFacts(t, text, Options{Save: "vip", User: user}, `vip "ann"`, "vip 7")
	}
	expectFacts(t, "\"a, b\"\n", vip, `vip "a, b"`)
	s := expectFacts(t, "uid\n7\n", Options{Event: "buy", Day: new(calendar.Day(1))}, "buy 1970-01-02 7")
	if want := (Summary{Format: List, UserColumn: "uid", Rows: 1, FirstDay: 1, LastDay: 1, HasDays: true}); s != want {
		t.Errorf("got summary %+v", s)
	}
	for text, want := range map[string]string{
		"email\na@example.com\n": `line 1, value "email": this could be a header or an id`,
		"uid\n7\n8,9\n":          `line 3, value "8,9": the line has more than one field`,
		"7\n1.38E+10\n":          "lost digits",
		clean:                    "lists of one id a line",
		"7 2020-01-02\n":         "lists of one id a line",
		`{"uid":7}`:              "lists of one id a line",
		fixture(t, "snappy"):     "lists of one id a line",
	} {
		expectError(t, text, vip, want)
	}
}
