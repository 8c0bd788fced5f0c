// Package dashboard serves the pages that show a database in a browser. They
// are ES modules in assets, sent as they are written, and use only the HTTP API.
//
// Modules in assets import downwards: main.js, pages, charts, ui, lib.
package dashboard

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"regexp"
	"slices"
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

	// Package mime would ask the system, and on Windows may be told that a script is plain text.
	mediaTypes = map[string]string{".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}

	staticImport = regexp.MustCompile(`(?m)^import [^;]*"(\.[^"]+)";`)
)

// A file is the reply to one path.
type file struct {
	mediaType, caching string
	content            []byte
}

// Handler serves the page at / and its files under /assets/.
func Handler() http.Handler {
	files := sync.OnceValues(site)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		byPath, err := files()
		switch f, found := byPath[r.URL.Path]; {
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		case !found:
			http.NotFound(w, r)
		default:
			w.Header().Set("Content-Security-Policy", policy)
			w.Header().Set("Content-Type", f.mediaType)
			w.Header().Set("Cache-Control", f.caching)
			_, _ = w.Write(f.content) // It fails only if the browser has gone.
		}
	})
}

// site returns the files by path. The assets' directory is named after their
// content, so a browser may keep them for good and never mixes two releases.
func site() (map[string]file, error) {
	contents, digest := map[string][]byte{}, sha256.New()
	err := fs.WalkDir(assets, "assets", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := assets.ReadFile(name)
		contents[strings.TrimPrefix(name, "assets/")] = content
		fmt.Fprintf(digest, "%q%q", name, content)
		return err
	})
	if err != nil {
		return nil, err
	}
	dir := fmt.Sprintf("assets/%x", digest.Sum(nil)[:6])

	var page bytes.Buffer
	err = template.Must(template.New("index").Parse(index)).Execute(&page, struct {
		Dir     string
		Modules []string
	}{dir, withImports(contents, "main.js")})
	files := map[string]file{"/": {"text/html; charset=utf-8", "no-cache", page.Bytes()}}
	for name, content := range contents {
		files[path.Join("/", dir, name)] = file{mediaTypes[path.Ext(name)], "private, max-age=31536000, immutable", content}
	}
	return files, err
}

// withImports returns a module and all that it needs to start. The page names
// them, so that the browser asks for them at once and not a level at a time.
func withImports(contents map[string][]byte, module string) []string {
	modules := []string{module}
	for i := 0; i < len(modules); i++ {
		for _, match := range staticImport.FindAllSubmatch(contents[modules[i]], -1) {
			if imported := path.Join(path.Dir(modules[i]), string(match[1])); !slices.Contains(modules, imported) {
				modules = append(modules, imported)
			}
		}
	}
	return modules
}
