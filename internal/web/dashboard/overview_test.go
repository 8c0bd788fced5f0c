//go:build chromium

package dashboard_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func growth(now, then uint64, days int) string {
	text := fmt.Sprintf("%+.1f%% in %d days", 100*(float64(now)-float64(then))/float64(then), days)
	return strings.Replace(text, "-", "−", 1)
}

func TestOverview(t *testing.T) {
	s := newShop(t, "")
	today, b := s.Today(), s.open("")
	dau, wau, mau := s.count("login[yesterday]"), s.count("login[last 7 full days]"), s.count("login[last 30 full days]")
	b.want(".tile .value", s.figure("login[today]"), figure(dau), figure(wau), figure(mau), percent(dau, mau))
	b.want("button.tile:not(:first-child) .detail",
		growth(dau, s.count("login[%v]", today-8), 7),
		growth(wau, s.count("login[%v..%v]", today-14, today-8), 7),
		growth(mau, s.count("login[%v..%v]", today-60, today-31), 30))
	b.want(".readout .figure", s.figure("login[..]"))
	b.want(".notice")

	b.hover(b.column(69, 70))
	b.want(".tooltip :is(b, .hint)", s.figure("login[today]"), "Incomplete")

	from, to := b.column(50, 70), b.column(10, 70)
	b.do(chromedp.DragAndDropXY(from.X, from.Y, to.X, to.Y, 5))
	b.want(".readout .figure", s.figure("login[%v..%v]", today-59, today-19))
	if hint := b.texts(".readout .hint")[0]; !regexp.MustCompile(`in [1-9][\d.]* [µm]?s, or [1-9]`).MatchString(hint) {
		t.Errorf("no time in %q", hint)
	}

	// The selection outlives a reload and a new filter.
	b.wantInAddress(fmt.Sprintf("selected=%v..%v", today-59, today-19))
	b.reload()
	b.focus("[name=where]")
	b.press("not vip", kb.Enter)
	b.want(".readout .figure", s.figure("login[%v..%v] and not vip", today-59, today-19))
	b.click(".readout button:last-child")
	b.wantUsers("login[%v..%v] and not vip", today-59, today-19)
	b.click(".readout button:first-child")
	b.want(".readout .figure", s.figure("login[..] and not vip"))

	b.choose("by", "country")
	b.choose("show", "wau")
	b.focus(".chart")
	b.press(kb.End, kb.ArrowLeft, kb.ArrowDown)
	const week = "login[last 7 full days] and not vip and country:"
	b.want(".tooltip .row > :is(span, b)", "country:cn", s.figure(week+"cn"), "country:de", s.figure(week+"de"))
	b.press(kb.Enter)
	b.wantUsers(week + "de")
	if csv, want := b.download(".card"), fmt.Sprintf("\n%v,%d,true,country:de\n", today-1, s.count(week+"de")); !strings.Contains(csv, want) {
		t.Errorf("no %q in:\n%s", want, csv)
	}

	b.do(chromedp.KeyEvent(kb.ArrowLeft+kb.ArrowLeft, chromedp.KeyModifiers(kb.ModifierShift)))
	b.want(".readout .figure", s.figure("login[last 3 full days] and not vip"))

	call[bool](b, `() => (history.back(), true)`)
	b.want("[name=show]", "day")
}

func TestOverviewOfOldData(t *testing.T) {
	s := newShop(t, "2014-06-06") // and so from 2014-03-29
	b := s.open("overview?window=30d")
	b.want("[type=date]", "2014-05-08", "2014-06-06")
	b.want("button.tile .value", s.figure("login[2014-06-06]"), s.figure("login[2014-05-31..]"), s.figure("login[2014-05-08..]"))
	b.wantPart(".notice", "6 Jun 2014")

	// Weeks are whole, also in a selection.
	b.visit("overview?window=2014-04-02..2014-04-22&show=week&selected=2014-04-09..2014-04-15")
	b.want(".readout :is(.figure, b)", s.figure("login[2014-04-07..2014-04-20]"), "7 Apr – 20 Apr 2014")
	b.want(".tile:nth-child(n+3) .detail", "incomplete", "incomplete")
	b.visit("overview?window=2014-04-02..2014-05-10")
	b.want(".tile:nth-child(3) .detail", "no earlier figure")

	// A date is typed a part at a time, through values that make no window.
	b.focus("[name=first]")
	b.press("04042014")
	b.want(".readout .figure", s.figure("login[2014-04-04..2014-05-10]"))

	b.visit("overview?window=2020-01-01..2020-01-31")
	b.want(".tile .value", "0", "0", "0", "–")
}

func TestRefresh(t *testing.T) {
	s := newShop(t, "")
	b := s.open("overview?refresh=1&wall=1&window=7d")
	b.want(".sidebar, .controls")
	b.refusals.Store(true)
	before := s.figure("login[today]")

	s.down.Store(true)
	b.wantPart(".freshness", "No answer since")
	b.want(".tile:first-child .value", before)

	must(s.Track(t.Context(), "login", s.Today(), "newcomer"))
	s.down.Store(false)
	b.want(".tile:first-child .value", s.figure("login[today]"))
	b.wantPart(".freshness", "Updated")
}
