//go:build chromium

package browser

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/chromedp/chromedp"
)

// pathEnv names the program, if it is not in a usual place.
const pathEnv = "ROLLCALL_CHROMIUM"

// A Browser is a running Chromium.
type Browser struct {
	ctx  context.Context
	stop context.CancelFunc
}

// Start starts a browser with an empty profile. It runs without a sandbox only as root, where it cannot have one.
func Start(ctx context.Context) (*Browser, error) {
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		// Whatever else it might ask of its makers, it finds no host but this one.
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	})
	if path := os.Getenv(pathEnv); path != "" {
		options = append(options, chromedp.ExecPath(path))
	}
	allocator, stop := chromedp.NewExecAllocator(ctx, options...)
	b := &Browser{stop: stop}
	b.ctx, _ = chromedp.NewContext(allocator) // It ends with the allocator.
	if err := chromedp.Do(b.ctx); err != nil {
		b.Close()
		return nil, fmt.Errorf(`start Chromium (run "make chromium", or set %s): %w`, pathEnv, err)
	}
	return b, nil
}

// Close ends the browser and removes its profile.
func (b *Browser) Close() {
	_ = chromedp.Cancel(b.ctx) // If it will not end by itself, stop kills it.
	b.stop()
}

// NewTab returns a context for chromedp's actions. The tab shares no cache or storage with another.
func (b *Browser) NewTab() (tab context.Context, closeTab context.CancelFunc, err error) {
	tab, closeTab = chromedp.NewContext(b.ctx, chromedp.WithNewBrowserContext(), chromedp.WithNewWindow(true))
	if err := chromedp.Do(tab, chromedp.EmulateViewport(1440, 960)); err != nil {
		closeTab()
		return nil, nil, err
	}
	return tab, closeTab, nil
}
