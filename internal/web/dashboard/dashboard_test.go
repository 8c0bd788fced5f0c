package dashboard

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

func get(path string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	Handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
	return reply
}

func TestServesWhatThePageNames(t *testing.T) {
	page := get("/")
	paths := regexp.MustCompile(`"(assets/[^"]+)"`).FindAllStringSubmatch(page.Body.String(), -1)
	if page.Code != http.StatusOK || len(paths) != 3 || page.Header().Get("Content-Security-Policy") != policy {
		t.Fatalf("status %d, %v:\n%s", page.Code, page.Header(), page.Body)
	}
	for _, path := range paths {
		if reply := get("/" + path[1]); reply.Code != http.StatusOK || reply.Body.Len() == 0 {
			t.Errorf("%s: status %d with %d bytes", path[1], reply.Code, reply.Body.Len())
		}
	}
	if reply := get("/assets/000000000000/script.js"); reply.Code != http.StatusNotFound {
		t.Errorf("the script of another release has status %d", reply.Code)
	}
}

func TestEveryModuleIsUsed(t *testing.T) {
	script, err := link(assets, "assets/main.js")
	if err != nil {
		t.Fatal(err)
	}
	modules, err := fs.Glob(assets, "assets/*/*.js")
	if err != nil || len(modules) == 0 {
		t.Fatal(modules, err)
	}
	for _, module := range modules {
		if n := strings.Count(script, "modules["+strconv.Quote(module)+"] = "); n != 1 {
			t.Errorf("%s is in the script %d times", module, n)
		}
	}
}

func TestLinkRefusesWhatItWouldGetWrong(t *testing.T) {
	for source, want := range map[string]string{
		`import { a, c } from "./lib.js";`:   "main.js:1: lib.js does not export c",
		`import { a as b } from "./lib.js";`: "main.js:1: unsupported form",
		`import * as all from "./none.js";`:  "none.js",
		`import { a } from "./main.js";`:     "main.js imports itself",
		"\nexport let changing = 1;":         "main.js:2: unsupported form",
		"export default 1;":                  "unsupported form",
	} {
		files := fstest.MapFS{"main.js": {Data: []byte(source)}, "lib.js": {Data: []byte("export const a = 1;\r\n")}}
		if _, err := link(files, "main.js"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", source, err, want)
		}
	}
}
