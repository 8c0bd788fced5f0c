//go:build chromium

package dashboard_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/rollcall/rollcall/internal/access"
)

func TestQuery(t *testing.T) {
	s := newShop(t, "")
	b := s.open("query")
	b.refusals.Store(true)
	accept := kb.ArrowDown + kb.Enter
	b.focus("[name=q]")
	b.press("lo", accept, "last 3", accept, " and n", accept, "cou")
	b.want(".suggestions code", "country:cn", "country:de")
	b.press(kb.ArrowUp, kb.Tab, kb.Enter)
	const query = "login[last 30d] and not country:de"
	b.want("[name=q]", query)
	b.want(".figure", s.figure(query))
	b.click(".users > .button")
	b.want(".ids a", s.firstUsers(query, 300)...)
	if got, want := b.download(".readout"), "user\n"+strings.Join(s.firstUsers(query, 10_000), "\n")+"\n"; got != want {
		t.Errorf("the download is %.40q, want %.40q", got, want)
	}

	// A segment is replaced only when that is asked for.
	vips := s.count("vip")
	b.focus("[name=segment]")
	b.press("vip", kb.Enter)
	b.wantPart("form", "already exists")
	if s.count("vip") != vips {
		t.Error("the segment was replaced")
	}
	b.click("form [role=status] button")
	b.wantPart("form", "Saved "+s.figure(query))
	if s.count("vip xor (%s)", query) != 0 {
		t.Error("the segment has other users")
	}

	// The server counts a column in characters, and JavaScript in halves of some.
	b.focus("[name=q]")
	b.press(`"😀" and & vip`, kb.Enter)
	b.want(".problem mark", "&")
	if caret := call[int](b, `() => document.activeElement.selectionStart`); caret != 9 {
		t.Errorf("the caret is at %d", caret)
	}

	b.visit("query")
	for i, example := range b.texts(".table code") {
		call[bool](b, `(i) => (document.querySelectorAll(".table a")[i].click(), true)`, i)
		b.want("[name=q]", example)
		b.want(".figure", s.figure("%s", example))
	}
}

func TestReadOnlyPassword(t *testing.T) {
	s := newSite(t, access.Policy{Password: "writer", ReadPassword: "reader"})
	must(s.Track(t.Context(), "login", s.Today(), "ada"))
	b := s.newTab()
	b.refusals.Store(true) // A browser first asks without the password.
	b.do(chromedp.Navigate(strings.Replace(s.url, "//", "//wall:reader@", 1) + "/#/query?q=login[today]"))
	b.want(".ids a", "ada")
	b.want("form")
	b.wantPart(".settings p", "Read-only")

	b.visit("overview")
	b.click(".tile")
	b.wantUsers("login[today]")
	b.choose("db", "1")
	b.wantPart(".empty", "can only read")
	b.want("form")
}
