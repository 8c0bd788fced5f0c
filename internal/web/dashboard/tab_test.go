//go:build chromium

package dashboard_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// patience is for a busy machine. Only a test that fails waits so long.
const patience = 30 * time.Second

// A tab shows a site. Whatever reaches its console fails the test: errors, and breaches of the security policy.
type tab struct {
	t    *testing.T
	ctx  context.Context
	site *site
	// refusals is set by a test that makes the server answer with errors, which a browser also logs.
	refusals atomic.Bool
}

func (s *site) newTab() *tab {
	ctx, closeTab, err := chromium.NewTab()
	check(err)
	b := &tab{t: s.t, ctx: ctx, site: s}
	console, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range console {
			if err == nil && (message.Source != "network" || !b.refusals.Load()) {
				s.t.Errorf("console: %v (%s)", message, message.URL)
			}
		}
	}()
	s.t.Cleanup(func() {
		closeTab()
		<-done
	})
	return b
}

// still keeps a page from refreshing in the middle of a slow test, unless its address says otherwise.
func still(address string) string {
	page, params, _ := strings.Cut(address, "?")
	return page + "?refresh=0&" + params
}

func (s *site) open(address string) *tab {
	s.t.Helper()
	b := s.newTab()
	b.do(chromedp.Navigate(s.url + "/#/" + still(address)))
	b.settle()
	return b
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

// call runs a function in the page, and waits for it if it is async.
func call[T any](b *tab, function string, args ...any) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	script := fmt.Sprintf("(%s)(...%s ?? [])", function, must(json.Marshal(args)))
	result, err := chromedp.Run(ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%s: %v", script, err)
	}
	return result
}

// await calls find until that says that it has what it wants.
func (b *tab) await(what string, find func() (got any, ok bool)) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(15 * time.Millisecond) {
		if got, ok := find(); ok {
			return
		} else if time.Now().After(deadline) {
			b.t.Fatalf("want %s, got %q, on a page that says:\n%s", what, got, call[string](b, `() => location.hash + "\n" + document.body.innerText`))
		}
	}
}

// settle waits until nothing is loading, and the charts are drawn.
func (b *tab) settle() {
	b.t.Helper()
	b.await("a page that is drawn", func() (any, bool) {
		return "a busy one", call[bool](b, `() => document.querySelector(".content") !== null &&
			!document.querySelector(".content[aria-busy=true], dialog[open] [aria-busy=true], .chart svg:empty")`)
	})
}

// visit follows a link within the dashboard.
func (b *tab) visit(address string) {
	b.t.Helper()
	call[bool](b, `(address) => new Promise((resolve) => {
		addEventListener("hashchange", () => resolve(true), { once: true });
		location.hash = "#/" + address;
	})`, still(address))
	b.settle()
}

func (b *tab) reload() {
	b.t.Helper()
	b.do(chromedp.Reload())
	b.settle()
}

// texts returns the text or the value of each match that is shown.
func (b *tab) texts(selector string) []string {
	b.t.Helper()
	return call[[]string](b, `(selector) => [...document.querySelectorAll(selector)]
		.filter((e) => e.checkVisibility()).map((e) => e.matches("input, select") ? e.value : e.textContent)`, selector)
}

// want waits until the matches of a selector have these texts.
func (b *tab) want(selector string, texts ...string) {
	b.t.Helper()
	b.await(fmt.Sprintf("%s to be %q", selector, texts), func() (any, bool) {
		got := b.texts(selector)
		return got, slices.Equal(got, texts)
	})
}

func (b *tab) wantPart(selector, part string) {
	b.t.Helper()
	b.await(fmt.Sprintf("%s to have %q", selector, part), func() (any, bool) {
		got := b.texts(selector)
		return got, strings.Contains(strings.Join(got, "\n"), part)
	})
}

func (b *tab) wantInAddress(part string) {
	b.t.Helper()
	b.await("an address with "+part, func() (any, bool) {
		got := call[string](b, `() => decodeURIComponent(location.hash)`)
		return got, strings.Contains(got, part)
	})
}

// wantUsers checks the dialog against a query, and closes it.
func (b *tab) wantUsers(format string, args ...any) {
	b.t.Helper()
	b.want("dialog .figure", b.site.figure(format, args...))
	b.want("dialog .ids a", b.site.firstUsers(fmt.Sprintf(format, args...), 60)...)
	b.click("dialog header button")
	b.want("dialog")
}

type point struct{ X, Y float64 }

// middle scrolls to an element, and returns where it is once a page that is loading has stopped moving it.
func (b *tab) middle(selector string) point {
	b.t.Helper()
	b.await(selector, func() (any, bool) { return "none", len(b.texts(selector)) > 0 })
	b.settle()
	return call[point](b, `async (selector) => {
		const frame = () => new Promise(requestAnimationFrame);
		await frame();
		document.querySelector(selector).scrollIntoView({ block: "nearest" });
		await frame();
		const element = document.querySelector(selector);
		const { x, y, width, height } = element.getBoundingClientRect();
		return { X: x + width / 2, Y: y + height / 2 };
	}`, selector)
}

// column returns a point on the first chart's axis, in the middle of one of its columns.
func (b *tab) column(index, of int) point {
	b.t.Helper()
	b.middle(".chart")
	return call[point](b, `(share) => {
		const { x, y, width } = document.querySelector(".chart .zero").getBoundingClientRect();
		return { X: x + share * width, Y: y - 2 };
	}`, (float64(index)+0.5)/float64(of))
}

func (b *tab) clickAt(p point) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(p.X, p.Y))
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.clickAt(b.middle(selector))
}

func (b *tab) hover(p point) {
	b.t.Helper()
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, p.X, p.Y))
}

// press types on the element that has the focus.
func (b *tab) press(keys ...string) {
	b.t.Helper()
	for _, key := range strings.Join(keys, "") {
		if key != '\r' {
			b.do(chromedp.KeyEvent(string(key)))
			continue
		}
		// KeyEvent would go on to press whatever has the focus by then, even if the page has dealt with the key.
		for _, kind := range []input.DispatchKeyEventType{input.DispatchKeyEventTypeKeyDown, input.DispatchKeyEventTypeKeyUp} {
			must(chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Key: "Enter", Text: "\r", WindowsVirtualKeyCode: '\r'}))
		}
	}
}

// focus also selects an input's text, so that typing replaces it.
func (b *tab) focus(selector string) {
	b.t.Helper()
	call[bool](b, `(selector) => { const e = document.querySelector(selector); e.focus(); e.select?.(); return true }`, selector)
}

// choose sets a select, whose list is outside the page.
func (b *tab) choose(name, value string) {
	b.t.Helper()
	call[bool](b, `(name, value) => Object.assign(document.getElementsByName(name)[0], { value }).dispatchEvent(new Event("change"))`, name, value)
	b.settle()
}

// download fetches what the first download link in an element leads to.
func (b *tab) download(selector string) string {
	b.t.Helper()
	reply := must(http.Get(call[string](b, `(selector) => document.querySelector(selector + " a[download]").href`, selector)))
	defer func() { check(reply.Body.Close()) }()
	return string(must(io.ReadAll(reply.Body)))
}
