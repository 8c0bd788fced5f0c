//go:build chromium

package dashboard_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/access"
)

func TestRetention(t *testing.T) {
	s := newShop(t, "2014-06-06")
	b := s.open("retention?where=vip")
	var shares, counts, incomplete []string
	for _, row := range must(s.Retention(t.Context(), "login", rollcall.RetentionOptions{Per: rollcall.PerWeek, Where: "vip"})).Rows {
		shares, counts = append(shares, percent(row.Users, row.Size)), append(counts, figure(row.Users))
		if !row.Complete {
			incomplete = append(incomplete, figure(row.Users))
		}
	}
	b.want(".heat", shares...)
	b.click("[name=cells][value=users]")
	b.want(".heat", counts...)
	b.want(".heat.incomplete", incomplete...)

	b.click(".heatmap tbody tr:nth-child(2) td:nth-of-type(4)")
	b.wantUsers("first(login[2014-W14]) and login[2014-W16] and vip")
	b.press(kb.ArrowDown, kb.Home, kb.Enter)
	b.wantUsers("first(login[2014-W15]) and vip")

	b.click("[name=per][value=month]")
	b.click("[name=cohort][value=any]")
	b.click("[name=unbounded][value=true]")
	b.choose("return", "buy")
	b.hover(b.middle(".heatmap tbody tr:nth-child(2) td:nth-of-type(3)"))
	size, back := s.count("login[2014-04] and vip"), s.count("login[2014-04] and vip and buy[2014-05..]")
	b.want(".tooltip b", figure(size), figure(back), percent(back, size))
	if csv, want := b.download(".card"), fmt.Sprintf("\n2014-04-01,%d,1,%d,true\n", size, back); !strings.Contains(csv, want) {
		t.Errorf("no %q in:\n%s", want, csv)
	}
}

func TestLifecycleStickinessAndFunnel(t *testing.T) {
	s := newShop(t, "2014-06-06")
	b := s.open("lifecycle?window=2014-05-01..2014-05-10&where=vip")
	const dormant, returning = "login[2014-05-03] and not login[2014-05-04] and vip", "every(login[2014-05-03..2014-05-04]) and vip"
	b.hover(b.column(3, 10))
	b.want(".tooltip b", s.figure("first(login[2014-05-04]) and vip"),
		s.figure("login[2014-05-04] and not login[2014-05-03] and login[..2014-05-02] and vip"), s.figure(returning), s.figure(dormant))
	b.clickAt(b.column(3, 10))
	b.wantUsers(returning)
	below := b.column(3, 10)
	b.clickAt(point{below.X, below.Y + 10})
	b.wantUsers(dormant)

	// The window and the filter come along.
	b.click("nav [data-page=stickiness]")
	const days = "login[2014-05-01..2014-05-10]"
	b.want("button.tile .value", s.figure(days+" and vip"), s.figure("atleast(5, %s) and vip", days), s.figure("every(%s) and vip", days))
	b.settle()
	b.clickAt(b.column(2, 10))
	b.wantUsers("atleast(3, %s) and not atleast(4, %[1]s) and vip", days)

	b.click("nav [data-page=funnel]")
	b.want("[name=step]", "cart")
	b.click(".controls .inline > button")
	b.want("[name=step]", "cart", "buy")
	b.focus("[name=within]")
	b.press("4", kb.Enter)
	rows := must(s.Funnel(t.Context(), days, rollcall.FunnelOptions{Steps: []string{"cart", "buy"}, Within: new(4), Where: "vip"})).Rows
	b.want(".reached", figure(rows[0].Users), figure(rows[1].Users), figure(rows[2].Users))

	// The page's own queries for a step must agree with the report.
	for selector, users := range map[string]uint64{
		"li:nth-child(2) .track": rows[1].Users, "li:nth-child(3) .reached": rows[2].Users, "li:nth-child(3) .hint button": rows[1].Users - rows[2].Users,
	} {
		b.click(".funnel " + selector)
		b.want("dialog .figure", figure(users))
		b.press(kb.Escape)
		b.want("dialog")
	}

	b.visit("funnel?window=all&within=30&step=cart&step=buy")
	b.want(".funnel li:nth-child(3) button")
	b.wantPart(".notes", "shorten the window")
}

func TestUV(t *testing.T) {
	s := newSite(t, access.Policy{})
	visits := []string{"user,time,path"}
	for user := range 900 {
		visits = append(visits, fmt.Sprintf("%d,2020-02-%02d,%s", user%700, 1+user%10, []string{"/", "/", "/a b"}[user%3]))
	}
	s.importCSV(strings.Join(visits, "\n"), rollcall.ImportOptions{UVBy: "path"})
	estimate := func(subjects ...string) string { return figure(must(s.UV(t.Context(), subjects...)).Estimate) }

	b := s.open("uv")
	b.want(".tile:first-child .value", estimate("uv:/", `"uv:/a b"`))
	b.want(".table td:is(:first-child, :nth-child(3))", "uv:/", estimate("uv:/"), "uv:/a b", estimate(`"uv:/a b"`))
	b.click(".table tr:nth-child(2) a")
	b.want(".tile:first-child .value", estimate(`"uv:/a b"`))
	b.click("[name=per][value=week]")
	b.want("h2", "Visitors per week", "Pages")
	b.settle()
	b.hover(b.column(1, 3))
	b.want(".tooltip .title + .row b", estimate(`"uv:/a b"[2020-W06]`))
	b.focus("[name=match]")
	b.press("A B", kb.Enter)
	b.want(".table a", "uv:/a b")
}

func TestUserAndStorage(t *testing.T) {
	s := newSite(t, access.Policy{})
	s.importCSV("user,time\nada,2019-02-28\nada,2019-12-30\nada,2019-12-31\nada,2020-01-01\nada,2020-02-29\n7000000,2020-03-01\n", rollcall.ImportOptions{Event: "login"})
	config := s.Config()
	config.WeekStart = time.Sunday
	check(s.SetConfig(config))

	b := s.open("user")
	b.want(".ids a", "7000000")
	b.focus("[name=id]")
	b.press("ada", kb.Enter)
	b.want(".tile .value", "5", "0 days", "3 days", "29 Feb 2020")
	b.want(".day.active", "30", "31", "1", "29")
	if saturday, leapDay := b.middle(".month:last-child > span:nth-of-type(7)"), b.middle(".month:last-child .active"); saturday.X != leapDay.X {
		t.Errorf("Saturday's column is at %v, and 29 February at %v", saturday.X, leapDay.X)
	}
	b.click(`[aria-label="Previous year"]`)
	b.want(".day.active", "28")
	b.visit("user?id=nobody")
	b.want("h2", "No event has the user nobody")

	b.visit("storage")
	login := must(s.Events(t.Context()))[0]
	sizes := call[[]string](b, `() => [...document.querySelectorAll(".table [title]")].map((cell) => cell.title)`)
	if got, want := strings.Join(sizes, ", "), figure(login.Bytes)+" bytes, "+figure(login.RedisBytes)+" bytes"; got != want {
		t.Errorf("the sizes are %s, want %s", got, want)
	}
	b.want(".table td:nth-child(4)", fmt.Sprintf("%.3g KiB", float64(login.RedisBytes)/1024))
}
