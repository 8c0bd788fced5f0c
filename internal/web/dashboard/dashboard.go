// Package dashboard serves the pages that show a database in a browser. They
// are ES modules and style sheets in assets, and use only the HTTP API.
//
// The modules import downwards: main.js, pages, charts, ui, lib.
package dashboard

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync"
)

// policy allows this origin's files and nothing inline. With no trusted types,
// a script that tried to turn text into markup would fail.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

var (
	//go:embed assets
	assets embed.FS
	//go:embed index.html
	index string
	//go:embed logo.svg
	logo string
)

// A file is the reply to one path.
type file struct{ mediaType, caching, content string }

// Handler serves the page at / and its files under /assets/.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		files, err := site()
		switch f, found := files[r.URL.Path]; {
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		case !found:
			http.NotFound(w, r)
		default:
			w.Header().Set("Content-Security-Policy", policy)
			w.Header().Set("Content-Type", f.mediaType+"; charset=utf-8")
			w.Header().Set("Cache-Control", f.caching)
			fmt.Fprint(w, f.content)
		}
	})
}

// site returns the files by path. Their directory is named after their
// content, so a browser may keep them for good and never mixes two releases.
var site = sync.OnceValues(func() (map[string]file, error) {
	script, scriptErr := link(assets, "assets/main.js")
	style, styleErr := join(assets, "assets/base.css", "assets/ui.css", "assets/charts.css")
	if err := cmp.Or(scriptErr, styleErr); err != nil {
		return nil, err
	}
	dir := fmt.Sprintf("assets/%.6x", sha256.Sum256([]byte(script+style+logo)))
	const forGood = "private, max-age=31536000, immutable"
	return map[string]file{
		"/":                      {"text/html", "no-cache", strings.ReplaceAll(index, "{{dir}}", dir)},
		"/" + dir + "/script.js": {"text/javascript", forGood, script},
		"/" + dir + "/style.css": {"text/css", forGood, style},
		"/" + dir + "/logo.svg":  {"image/svg+xml", forGood, logo},
	}, nil
})

func join(fsys fs.FS, names ...string) (string, error) {
	var all []byte
	for _, name := range names {
		content, err := fs.ReadFile(fsys, name)
		if err != nil {
			return "", err
		}
		all = append(all, content...)
	}
	return string(all), nil
}
