package web

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

const (
	orders   = "who,when,country\n7,2019-03-01,de\nada,2019-03-02,cn\n"
	formType = "Content-Type: multipart/form-data; boundary=b"
	formEnd  = "--b--\r\n"
)

func formPart(disposition, content string) string {
	return "--b\r\nContent-Disposition: form-data; " + disposition + "\r\n\r\n" + content + "\r\n"
}

func TestImport(t *testing.T) {
	s := start(t, Options{})
	const line = "POST /import?user=who&time=when&segment=country&event="
	file := formPart(`name="file"; filename="orders.csv"`, orders)
	s.want(line+"raw", orders, `"rows":2,`)
	s.want(line+"form", file+formEnd, `"file":"orders.csv"`, formType)
	s.want("GET /users?q=raw[2019-03] and form[2019-03] and country:cn", "", `["ada"]`)

	s.want(line+"other&dry_run", orders, `"events":["other"]`)
	s.refuses(line+"other", orders+"8,soon,de\n", http.StatusBadRequest, `"line":4`)
	s.refuses(line+"other", file+formPart(`name="event"`, "buy")+formEnd, http.StatusBadRequest, "one file", formType)
	s.refuses(line+"other", file+file+formEnd, http.StatusBadRequest, "one file", formType)
	s.refuses("GET /count?q=other[..]", "", http.StatusBadRequest, "unknown_name")
}

func TestUploadThatIsCutShortStoresNothing(t *testing.T) {
	s := start(t, Options{})
	const head = "POST /api/v1/import?user=who&time=when HTTP/1.1\r\nHost: localhost\r\n"
	part := formPart(`name="file"; filename="a"`, orders)
	for _, rest := range []string{
		"Content-Length: 999\r\n\r\n" + orders,
		fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n", len(orders), orders),
		fmt.Sprintf("%s\r\nContent-Length: %d\r\n\r\n%s", formType, len(part), part),
	} {
		conn := s.open(head + rest)
		must(t, conn.CloseWrite())
		if answer, _ := io.ReadAll(conn); !strings.HasPrefix(string(answer), "HTTP/1.1 4") {
			t.Errorf("%q: got %q", rest, answer)
		}
	}
	s.want("GET /status", "", `"keys":2,`)
}
