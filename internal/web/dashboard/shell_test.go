//go:build chromium

package dashboard_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/access"
)

var pages = []string{"overview", "query", "retention", "lifecycle", "stickiness", "funnel", "uv", "user", "storage"}

func TestEmptyDatabase(t *testing.T) {
	s := newSite(t, access.Policy{})
	b := s.open("uv?db=3")
	b.want(".empty h2", "No page visits yet")
	for _, page := range pages {
		if page != "uv" {
			b.visit(page + "?db=3")
			b.want(".empty h2", "This database is empty")
		}
	}

	b.visit("overview?db=3")
	b.refusals.Store(true)
	upload := func(name, content string) {
		path := filepath.Join(t.TempDir(), name)
		check(os.WriteFile(path, []byte(content), 0o600))
		b.do(chromedp.SetUploadFiles("[type=file]", []string{path}))
		b.click(".upload button")
	}
	upload("bad.csv", "user,time\nada,2020-01-01\nbob,someday\n")
	b.wantPart(".problem", "someday")
	upload("good.csv", "user,time\nada,2020-01-01\nbob,2020-01-02\n")
	b.want(".readout .figure", "2")
	if n := must(must(s.Select(3)).Count(t.Context(), "active[..]")); n != 2 {
		t.Errorf("database 3 has %d users", n)
	}
}

func TestNamesStayText(t *testing.T) {
	const markup = `<img src=x onerror="console.error('ran')">`
	s := newSite(t, access.Policy{})
	// Each name has other users, so that one cannot be taken for another.
	names := []string{markup, "OR", `a\"b] or x[`, "登录 😀", "50% &x=y#z?", "first", "__proto__"}
	users := []string{markup}
	for i, name := range names {
		users = append(users, strconv.Itoa(i))
		must(s.Track(t.Context(), name, s.Today()-1, users...))
	}
	must(s.AddToSegment(t.Context(), markup+":"+markup, markup))
	s.importCSV(fmt.Sprintf("user,time,path\n1,%v,<b>bold</b>\n", s.Today()), rollcall.ImportOptions{UVBy: "path"})

	b := s.open("storage")
	for i, name := range names {
		b.visit("stickiness?event=" + url.QueryEscape(name))
		b.want("[name=event]", name)
		b.want(".tile:first-child .value", strconv.Itoa(i+2))
	}

	quoted := strconv.Quote(markup)
	params := url.Values{"event": {markup}, "by": {markup}, "id": {markup}, "step": {markup}, "q": {quoted + "[..]"}, "where": {quoted + "[..]"}}
	for _, page := range pages {
		b.visit(page + "?" + params.Encode())
		b.want(".problem")
		b.wantPart(".content", map[bool]string{true: "<b>bold</b>", false: markup}[page == "uv"])
		if call[bool](b, `() => document.querySelector("img") !== null`) {
			t.Errorf("%s has made an image of a name", page)
		}
	}

	b.visit("overview?" + params.Encode())
	b.hover(b.column(0, 1))
	b.want(".tooltip .row span", markup+":"+markup)
	b.clickAt(b.column(0, 1))
	b.click("dialog .ids a")
	b.want("[name=id]", markup)
	call[bool](b, `() => (history.back(), true)`)
	b.want("dialog .ids a", markup)

	b.refusals.Store(true)
	for _, param := range []string{"event", "window", "where", "by"} {
		b.visit("overview?" + param + "=" + url.QueryEscape("<i>bad</i>"))
		b.wantPart(".problem", "<i>bad</i>")
	}
}

func TestMoreEventsThanAreListed(t *testing.T) {
	s := newSite(t, access.Policy{})
	loader, day := s.NewLoader(), must(rollcall.ParseDay("2020-01-01"))
	defer loader.Discard()
	for i := range rollcall.DefaultEvents + 1 {
		check(loader.AddIDs(rollcall.EventDay(fmt.Sprintf("e%d_x", i), day), 1, 2, 3))
	}
	check(loader.AddIDs(rollcall.EventDay("smallest", day-100), 1))
	check(loader.AddIDs(rollcall.Segment("plan:free"), 1))
	must(loader.Commit(t.Context()))

	b := s.open("storage?offset=1000")
	b.click(".table tbody tr:last-child a")
	b.want("[name=event]", "smallest")
	b.want(".readout :is(.figure, b)", "1", "23 Sep 2019")
	if options := call[string](b, `() => document.querySelector("[name=by]").textContent`); !strings.Contains(options, "plan") {
		t.Errorf("the breakdowns are %q", options)
	}
	b.visit("user?id=1&event=smallest")
	b.want(".day.active", "23")
}

func TestPhoneAndTheme(t *testing.T) {
	s := newShop(t, "")
	b := s.newTab()
	b.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulateTouch), chromedp.Navigate(s.url))
	b.settle()
	for _, page := range pages {
		b.visit(page + "?id=5&q=vip&window=7d")
		if width := call[int](b, `() => document.documentElement.scrollWidth`); width != 360 {
			t.Errorf("%s is %d pixels wide", page, width)
		}
	}

	b.visit("overview?window=7d")
	touch := func(kind input.DispatchTouchEventType, points ...point) {
		params := input.DispatchTouchEventParams{Type: kind, TouchPoints: []*input.TouchPoint{}}
		for _, p := range points {
			params.TouchPoints = append(params.TouchPoints, &input.TouchPoint{X: p.X, Y: p.Y})
		}
		must(chromedp.Call(b.ctx, input.DispatchTouchEvent, params))
	}
	touch(input.DispatchTouchEventTypeTouchStart, b.column(5, 7))
	touch(input.DispatchTouchEventTypeTouchEnd)
	b.want("dialog .figure", s.figure("login[yesterday]"))
	b.press(kb.Escape)
	b.want("dialog")
	touch(input.DispatchTouchEventTypeTouchStart, b.column(2, 7))
	touch(input.DispatchTouchEventTypeTouchMove, b.column(4, 7))
	touch(input.DispatchTouchEventTypeTouchMove, b.column(5, 7))
	touch(input.DispatchTouchEventTypeTouchEnd)
	b.want(".readout .figure", s.figure("login[last 4 full days]"))

	const background = `() => getComputedStyle(document.body).backgroundColor`
	b.choose("theme", "light")
	light := call[string](b, background)
	b.choose("theme", "dark")
	b.reload()
	if call[string](b, background) == light {
		t.Errorf("the dark theme is %s after a reload", light)
	}
}
