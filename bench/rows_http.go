package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/internal/api"
)

// httpCounts is the requests of a round at full scale, and minHTTPCounts at any.
const httpCounts, minHTTPCounts = 100_000, 500

// httpRows use the API as any program would, in JSON.
func httpRows() []row {
	return []row{
		{name: "http-count", work: "a month's users over HTTP", target: asGoodAs(duration(time.Millisecond)), measure: measureHTTPCount},
		{name: "http-counts", work: "such counts, from 50 connections", target: asGoodAs(rate(20_000, time.Second)), measure: measureHTTPCounts},
		{name: "http-track", work: "users tracked over HTTP, synced and indexed", target: asGoodAs(rate(2_000_000, time.Second)), measure: measureHTTPTrack},
	}
}

// An httpSide is a Rollcall server, through its API.
type httpSide struct {
	*rollcallServer
	http *http.Client
}

func (f *fixture) serveHTTP(ctx context.Context) (httpSide, error) {
	served, err := f.serve(ctx)
	return httpSide{served, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: writers}}}, err
}

func (httpSide) name() string { return "Rollcall" }

func countPath(q question, w window) string {
	return api.Prefix + "/count?q=" + url.QueryEscape(q.text(w))
}

func (h httpSide) prepare(q question, w window) func(context.Context) (uint64, error) {
	path := countPath(q, w)
	return func(ctx context.Context) (uint64, error) {
		var result api.Count
		reply, err := h.call(ctx, http.MethodGet, path, nil)
		if err == nil {
			err = json.Unmarshal(reply, &result)
		}
		return result.Count, err
	}
}

// track sends the ids as strings, which is the longer way to write them.
func (h httpSide) track(ctx context.Context, day int, users []uint64) error {
	body := fmt.Appendf(make([]byte, 0, 12*len(users)), `{"event":%q,"day":"%s","users":[`, event, date(day))
	for _, user := range users {
		body = append(strconv.AppendUint(append(body, '"'), user, 10), '"', ',')
	}
	_, err := h.call(ctx, http.MethodPost, api.Prefix+"/track", append(body[:len(body)-1], "]}"...))
	return err
}

func (h httpSide) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, h.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	reply, err := h.http.Do(request)
	if err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(reply.Body)
	if reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", reply.Status, answer)
	}
	return answer, errors.Join(err, reply.Body.Close())
}

func measureHTTPCount(ctx context.Context, f *fixture) (outcome, error) {
	ours, err := f.serveHTTP(ctx)
	if err != nil {
		return outcome{}, err
	}
	defer ours.http.CloseIdleConnections()
	t := f.newTrial(question{}, month, f.samples)
	got, err := t.runWarm(ctx, ours)
	if err != nil {
		return outcome{}, err
	}
	return f.compareWithRedis(ctx, t, got)
}

func measureHTTPCounts(ctx context.Context, f *fixture) (outcome, error) {
	ours, err := f.serveHTTP(ctx)
	if err != nil {
		return outcome{}, err
	}
	defer ours.http.CloseIdleConnections()
	t := f.newTrial(question{}, month, f.samples)
	want, err := t.runWarm(ctx, ours)
	if err != nil {
		return outcome{}, err
	}
	theirs, best, err := f.verify(ctx, t, want)
	if err != nil {
		return outcome{}, err
	}
	requests := max(scaleTo(f.population.Users, httpCounts), minHTTPCounts)
	var times []time.Duration
	for range (f.samples + 2) / 3 {
		start := time.Now()
		if err := ours.floodCounts(ctx, t, want, requests); err != nil {
			return outcome{}, err
		}
		times = append(times, time.Since(start))
	}
	return outcome{
		rollcall: rate(requests, percentile(times, 50)),
		baseline: rate(1, time.Duration(theirs.value)),
		detail:   fmt.Sprintf("%d windows in turn, unpipelined, with the client on the same cores; %s", len(t.Windows), best),
	}, nil
}

// floodCounts asks about the trial's windows in turn, and checks each reply.
// It speaks HTTP itself, because http.Client costs more than the server does.
func (h httpSide) floodCounts(ctx context.Context, t trial, want answers, requests int) error {
	address := strings.TrimPrefix(h.url, "http://")
	var asks, replies [][]byte
	for i, w := range t.Windows {
		asks = append(asks, fmt.Appendf(nil, "GET %s HTTP/1.1\r\nHost: %s\r\n\r\n", countPath(t.Question, w), address))
		replies = append(replies, fmt.Appendf(nil, "{\"count\":%d}\n", want.Counts[i]))
	}
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	flood := func(conn net.Conn) error {
		in := bufio.NewReader(conn)
		for n := taken.Add(1); n <= int64(requests) && ctx.Err() == nil; n = taken.Add(1) {
			i := int(n) % len(asks)
			if _, err := conn.Write(asks[i]); err != nil {
				return err
			}
			if got, err := readOneLineBody(in); err != nil || !bytes.Equal(got, replies[i]) {
				return errors.Join(fmt.Errorf("%s: got %q, want %q", t.Windows[i], got, replies[i]), err)
			}
		}
		return ctx.Err()
	}
	for range connections {
		group.Go(func() error {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
			if err != nil {
				return err
			}
			return errors.Join(flood(conn), conn.Close())
		})
	}
	return group.Wait()
}

// readOneLineBody skips a reply's header.
func readOneLineBody(in *bufio.Reader) ([]byte, error) {
	for {
		if line, err := in.ReadSlice('\n'); err != nil {
			return nil, err
		} else if string(line) == "\r\n" {
			return in.ReadSlice('\n')
		}
	}
}

func measureHTTPTrack(ctx context.Context, f *fixture) (outcome, error) {
	ours, err := f.serveHTTP(ctx)
	if err != nil {
		return outcome{}, err
	}
	defer ours.http.CloseIdleConnections()
	if _, err := f.wholeHistory().run(ctx, ours); err != nil {
		return outcome{}, err
	}
	return f.raceTracking(ctx, ours, func() error {
		_, err := ours.call(ctx, http.MethodPost, api.Prefix+"/index", fmt.Appendf(nil, `{"events":[%q]}`, event))
		return err
	})
}
