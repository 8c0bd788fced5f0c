//go:build chromium

package dashboard_test

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/web"
	"github.com/rollcall/rollcall/internal/web/dashboard/browser"
)

var chromium *browser.Browser

func TestMain(m *testing.M) {
	var err error
	if chromium, err = browser.Start(context.Background()); err != nil {
		log.Fatal(err)
	}
	defer chromium.Close()
	m.Run()
}

// A site is a database behind a real server.
type site struct {
	t *testing.T
	*rollcall.DB
	url  string
	down atomic.Bool
}

func newSite(t *testing.T, policy access.Policy) *site {
	t.Helper()
	db := must(rollcall.Open(t.TempDir(), rollcall.Options{}))
	t.Cleanup(func() { check(db.Close()) })

	// It is about noon in this zone, so no test meets midnight.
	config := db.Config()
	config.TimeZone = must(time.LoadLocation(fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)))
	check(db.SetConfig(config))

	s := &site{t: t, DB: db}
	handler := web.New(db, web.Options{Access: policy, Logger: slog.New(slog.DiscardHandler)})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.down.Load() {
			http.Error(w, "as from a proxy", http.StatusBadGateway)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// newShop returns a site with 70 days of login, cart and buy that end on a day, or today if that is empty.
func newShop(t *testing.T, lastDay string) *site {
	t.Helper()
	const users, days = 3000, 70
	s := newSite(t, access.Policy{})
	last, rng := must(s.ParseDay(cmp.Or(lastDay, "today"))), rand.New(rand.NewPCG(1, 2))
	loader := s.NewLoader()
	defer loader.Discard()
	for user := range uint64(users) {
		check(loader.AddIDs(rollcall.Segment([]string{"country:cn", "country:cn", "country:de"}[user%3]), user))
		if user%5 == 0 {
			check(loader.AddIDs(rollcall.Segment("vip"), user))
		}
		keenness := rng.Float64()
		for day := last - rollcall.Day(min(rng.IntN(2*days), days-1)); day <= last; day++ {
			for event, chance := range []float64{keenness, 0.05, 0.03} {
				if rng.Float64() < chance {
					check(loader.AddIDs(rollcall.EventDay([]string{"login", "cart", "buy"}[event], day), user))
				}
			}
		}
	}
	must(loader.Commit(t.Context()))
	return s
}

// count answers a query, which is written as for [fmt.Sprintf].
func (s *site) count(format string, args ...any) uint64 {
	return must(s.Count(s.t.Context(), fmt.Sprintf(format, args...)))
}

// figure is count as a page writes it.
func (s *site) figure(format string, args ...any) string { return figure(s.count(format, args...)) }

func (s *site) firstUsers(query string, n int) []string {
	users, _, err := s.UsersPage(s.t.Context(), query, 0, n)
	check(err)
	return users
}

func (s *site) importCSV(text string, opts rollcall.ImportOptions) {
	must(s.Import(s.t.Context(), strings.NewReader(text), "test.csv", opts))
}

func figure(n uint64) string { return humanize.Comma(int64(n)) }

// percent rounds halves up, as JavaScript does.
func percent(part, whole uint64) string {
	return fmt.Sprintf("%.1f%%", 100*(float64(part)/float64(whole))+1e-12)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
