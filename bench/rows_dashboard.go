//go:build chromium

package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/rollcall/rollcall/internal/web/dashboard/browser"
)

const (
	// overviewDays is the overview's window, unless it is told.
	overviewDays    = 90
	overviewTimeout = time.Minute
	settleTime      = 300 * time.Millisecond

	// readOverview waits for the mark that the page sets after it has painted its
	// figures and charts, and returns its time with DAU, WAU, MAU and the window's users.
	readOverview = `new Promise((resolve) => new PerformanceObserver((marks) => resolve({
		Milliseconds: marks.getEntries()[0].startTime,
		Counts: [...document.querySelectorAll("button.tile .value, .readout .figure")].map((e) => Number(e.textContent.replaceAll(",", ""))),
		Charts: document.querySelectorAll(".chart svg:not(:empty)").length,
	})).observe({ type: "mark", buffered: true }))`
)

func dashboardRows() []row {
	return []row{{name: "overview", work: "the dashboard's overview, in Chromium", target: asGoodAs(duration(200 * time.Millisecond)), measure: measureOverview}}
}

// An overview is what one visit showed, and how long after the navigation began.
type overview struct {
	Milliseconds float64
	Counts       []uint64
	Charts       int
}

func measureOverview(ctx context.Context, f *fixture) (outcome, error) {
	ours, err := f.serve(ctx)
	if err != nil {
		return outcome{}, err
	}
	chromium, err := browser.Start(ctx)
	if err != nil {
		return outcome{}, err
	}
	defer chromium.Close()

	var t trial
	for _, days := range []int{1, week, month, overviewDays} {
		t.Windows = append(t.Windows, window{max(f.today()-days, 0), f.today() - 1})
	}
	var (
		times []time.Duration
		shown []answers
	)
	for range 1 + f.samples {
		o, err := visitOverview(chromium, ours.url)
		if err != nil {
			return outcome{}, err
		}
		if len(o.Counts) != len(t.Windows) || o.Charts == 0 {
			return outcome{}, fmt.Errorf("the overview has %d counts and %d charts", len(o.Counts), o.Charts)
		}
		times, shown = append(times, time.Duration(o.Milliseconds*float64(time.Millisecond))), append(shown, answers{Counts: o.Counts})
	}
	if _, _, err := f.verify(ctx, t, shown...); err != nil {
		return outcome{}, err
	}
	t.Windows = t.Windows[3:]
	theirs, _, err := f.verify(ctx, t)
	return outcome{
		rollcall: median(times[1:]),
		baseline: theirs,
		detail: fmt.Sprintf("from navigation to paint, with an empty cache; %s in a browser that has just started; Redis only counts the window's users",
			duration(times[0])),
	}, err
}

func visitOverview(chromium *browser.Browser, url string) (overview, error) {
	tab, closeTab, err := chromium.NewTab()
	if err != nil {
		return overview{}, err
	}
	defer closeTab()
	tab, cancel := context.WithTimeout(tab, overviewTimeout)
	defer cancel()
	// Opening a window keeps the browser busy for a while, which is not the page's doing.
	navigateErr := chromedp.Do(tab, chromedp.Sleep(settleTime), chromedp.Navigate(url))
	o, err := chromedp.Run(tab, chromedp.Evaluate[overview](readOverview, chromedp.EvalAwaitPromise))
	return o, cmp.Or(navigateErr, err)
}
