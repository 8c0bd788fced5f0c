package web

import (
	"archive/zip"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
)

func TestReads(t *testing.T) {
	s := start(t, Options{Version: "v9", RedisActivity: func() (clients, commands int64) { return 2, 7 }})
	for line, want := range map[string]string{
		"GET /count?q=login[2019]":                               `{"count":4}`,
		"GET /has?q=login[2019-01-02]&user=3":                    `{"has":true}`,
		"GET /has?q=login[2019-01-02]&user=ada":                  `{"has":false}`,
		"GET /users?q=login[..]&limit=2":                         `{"users":["1","2"],"next":"3"}`,
		"GET /users?q=login[..]&cursor=3":                        `{"users":["3","ada"]}`,
		"GET /users?q=login[2018]":                               `{"users":[]}`,
		"GET /users/download?q=login[..]":                        "1\n2\n3\nada\n",
		"GET /users/download?q=login[2018]&format=json":          "[]\n",
		"GET /users/download?q=login[2019-01-02]&format=csv":     "user\n2\n3\n",
		"GET /series?q=login&format=csv":                         "period,users,complete\n2019-01-01,3,true\n2019-01-02,2,true\n",
		"GET /series?q=login&rolling=2&where=login[2019-01-01]":  `"period":"2019-01-02","users":3`,
		"GET /series?q=login&per=month":                          `"period":"2019-01-01","users":4`,
		"GET /retention?q=login&cohort=any&periods=1&format=csv": "2019-01-01,3,1,1,true\n2019-01-02,2,0,2,true\n",
		"GET /lifecycle?q=login&format=csv":                      "2019-01-02,1,1,0,2,true\n",
		"GET /stickiness?q=login&format=csv":                     "days,users\n1,3\n2,1\n",
		"GET /funnel?q=login&step=login&step=login&within=0":     `"within":0`,
		"GET /user?id=2":                                         `"days":["2019-01-01","2019-01-02"]`,
		"GET /events":                                            `{"rows":[{"name":"login","kind":"event","days":2,"first":"2019-01-01","last":"2019-01-02","entries":5,`,
		"GET /segments":                                          `{"rows":[],"total":0}`,
		"GET /memory?pattern=*02":                                `"keys":1,`,
		"GET /export?name=login[2019-01-02]":                     "3,",
		"GET /check":                                             `{"faults":[]}`,
		"GET /status":                                            `"db":0,"keys":2,"empty":false,"read_only":false}`,
		"GET /status?db=15":                                      `"db":15,"keys":0,"empty":true`,
		"GET //healthz":                                          "ok",
		"GET //":                                                 "<title>",
		"GET //metrics":                                          `rollcall_build_info{version="v9"} 1`,
	} {
		s.want(line, "", want)
	}
	if r := s.do("GET /count?q=login[..]", ""); !strings.HasPrefix(r.Header.Get("Server-Timing"), "query;dur=") {
		t.Errorf("got headers %v, without the query's time", r.Header)
	}
	for _, metric := range []string{`rollcall_http_requests_total{code="200",operation="has"} 2`, `rollcall_keys{db="0"} 2`, "rollcall_resp_commands_total 7"} {
		s.want("GET //metrics", "", metric)
	}
}

func TestWrites(t *testing.T) {
	s := start(t, Options{})
	for _, step := range [][3]string{
		{"POST /track?db=1", `{"event":"buy","users":[7,"7","007",12345678901234567890123,"=1+1"]}`, `{"changed":4}`},
		{"GET /users/download?db=1&q=buy[yesterday..]&format=csv", "", "user\n7\n007\n12345678901234567890123\n'=1+1\n"},
		{"POST /untrack", `{"event":"login","day":"2019-01-01","users":["1","9"]}`, `{"changed":1}`},
		{"POST /segments", `{"name":"vip","query":"login[2019-01-01]"}`, `{"count":2}`},
		{"POST /segments", `{"name":"vip","query":"login[2019-01-02]","replace":true}`, `{"count":2}`},
		{"POST /segments/add", `{"name":"vip","users":[3,4]}`, `{"changed":1}`},
		{"POST /segments/remove", `{"name":"vip","users":[3]}`, `{"changed":1}`},
		{"GET /segments?format=csv", "", "redis_bytes\nvip,segment,,,,2,"},
		{"POST /forget", `{"user":"2","dry_run":true}`, `"name":"vip"`},
		{"POST /forget", `{"user":"2"}`, `"name":"login","kind":"event","keys":2`},
		{"POST /trim", `{"event":"login","before":"2019-01-02"}`, `{"days":1,"first":"2019-01-01","last":"2019-01-01","keys":1,`},
		{"POST /index", `{"events":["login"]}`, "{}"},
		{"POST /repair", "", "{}"},
		{"POST /compact", "", "{}"},
		{"GET /users?q=login[..] or vip", "", `["3","4"]`},
		{"DELETE /segments?name=vip", "", `{"dropped":true}`},
		{"PATCH /config", `{"timezone":"Asia/Shanghai","ignore_keys":["sign:*"]}`, "Shanghai"},
		{"PATCH /config", `{"week_start":"Sunday"}`, "sunday"},
		{"GET /config", "", `{"timezone":"Asia/Shanghai","week_start":"sunday","ignore_keys":["sign:*"]}`},
	} {
		s.want(step[0], step[1], step[2])
	}
}

func TestBadRequestsChangeNothing(t *testing.T) {
	s := start(t, Options{})
	for line, want := range map[string]string{
		"GET /count?q=登录[..] and":               `"code":"bad_query","query":"登录[..] and","column":11,`,
		"GET /count?q=login[..] or logn[..]":    `"code":"unknown_name","query":"login[..] or logn[..]","column":14,`,
		"GET /series?q=login&where=vip":         `"query":"vip","column":1,`,
		"GET /users/download?q=vip":             "unknown_name",
		"GET /export?name=vip&format=parquet":   "unknown_name",
		"GET /export?name=":                     "name is empty",
		"GET /count":                            "parameter q",
		"GET /count?q=vip&db=16":                "no database",
		"GET /series?q=login&wehre=vip":         "wehre",
		"GET /series?q=login&where=&where=vip":  "more than once",
		"GET /series?q=login&where=100%":        "escaped",
		"GET /series?q=login&per=hour":          "hour",
		"GET /series?q=login&rolling=x":         "parameter rolling",
		"GET /series?q=login&format=xml":        "parameter format",
		"GET /users?q=login[..]&limit=10000000": "parameter limit",
	} {
		s.refuses(line, "", http.StatusBadRequest, want)
	}
	for body, want := range map[string]string{
		``:                                  "JSON object",
		`[1]`:                               "JSON object",
		`{"event":"a","users":[1]} {}`:      "goes on",
		`{"event":"a","users":[1`:           "unexpected EOF",
		`{"event":"a"}`:                     "users",
		`{"users":[1]}`:                     "needs a name",
		`{"event":5,"users":[1]}`:           "event cannot be a JSON number",
		`{"event":"a","date":"2019-01-01"}`: "date",
		`{"event":"a","day":"2019-2-30","users":[]}`: "day:",
		`{"event":"a","users":[1,1.5]}`:              "users[1]",
		`{"event":"a","users":[1,""]}`:               "empty",
		`{"event":"a","users":["a\nb"]}`:             "control character",
		`{"event":"a","users":["\ud800"]}`:           "surrogate",
		"{\"event\":\"a\",\"users\":[\"\xff\"]}":     "UTF-8",
	} {
		s.refuses("POST /track", body, http.StatusBadRequest, want)
	}
	s.refuses("PATCH /config", `{"week_start":"sunday","timezone":"Mars"}`, http.StatusBadRequest, "Mars")
	s.refuses("POST /segments", `{"name":"login:2019-01-01","query":"login[..]"}`, http.StatusConflict, "exists")
	s.refuses("GET /track", "", http.StatusMethodNotAllowed, "takes POST")
	s.refuses("GET /nothing", "", http.StatusNotFound, "openapi.json")
	s.want("GET /status", "", `"week_start":"monday"`)
	s.want("GET /status", "", `"keys":2,`)
}

func TestClosedStoreIsNotTheCallersFault(t *testing.T) {
	s := start(t, Options{})
	must(t, s.db.Close())
	s.refuses("POST /track", `{"event":"a","users":[1]}`, http.StatusServiceUnavailable, "")
	s.refuses("GET //healthz", "", http.StatusServiceUnavailable, "")
	s.want("GET //metrics", "", "rollcall_store_up 0")
}

func TestBackupUnpacksAndRestores(t *testing.T) {
	s := start(t, Options{})
	body := s.want("GET /backup", "", "").body
	archive, err := zip.NewReader(strings.NewReader(body), int64(len(body)))
	must(t, err)
	backup, dir := t.TempDir(), filepath.Join(t.TempDir(), "data")
	must(t, os.CopyFS(backup, archive))
	_, err = rollcall.Restore(t.Context(), backup, dir, rollcall.Options{})
	must(t, err)
	db, err := rollcall.Open(dir, rollcall.Options{MustExist: true})
	must(t, err)
	if n, err := db.Count(t.Context(), "login[..]"); n != 4 {
		t.Errorf("got %d users (%v), want 4", n, err)
	}
	must(t, db.Close())
}

func TestStreamThatFailsDoesNotLookWhole(t *testing.T) {
	s := start(t, Options{})
	ids := make([]uint64, 20_000)
	for i := range ids {
		ids[i] = uint64(i)
	}
	_, err := s.db.TrackIDs(t.Context(), "a", 0, ids...)
	must(t, err)
	_, err = s.db.Track(t.Context(), "b", 0, "not UTF-8: \xff")
	must(t, err)
	response, err := http.DefaultTransport.RoundTrip(s.request(t.Context(), "GET /export", ""))
	must(t, err)
	defer func() { _ = response.Body.Close() }()
	if data, err := io.ReadAll(response.Body); err == nil {
		t.Errorf("got %s and %d bytes, with no error", response.Status, len(data))
	}
}

// routes returns what the OpenAPI document lists, such as "GET /count".
func (s *site) routes(headers ...string) (routes []string) {
	var document struct {
		Paths map[string]map[string]json.RawMessage
	}
	must(s.t, json.Unmarshal([]byte(s.want("GET //openapi.json", "", "", headers...).body), &document))
	for path, methods := range document.Paths {
		for method := range methods {
			routes = append(routes, strings.ToUpper(method)+" "+strings.TrimPrefix(path, api.Prefix))
		}
	}
	if len(routes) == 0 {
		s.t.Fatal("the document has no routes")
	}
	return routes
}

func TestManualListsEveryEndpoint(t *testing.T) {
	s := start(t, Options{})
	manual, err := os.ReadFile("../../docs/http.md")
	must(t, err)
	for _, route := range s.routes() {
		if !strings.Contains(string(manual), "`"+route+"`") {
			t.Errorf("docs/http.md lacks %s", route)
		}
	}
}
