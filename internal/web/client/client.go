// Package client is an [api.Database] on a server, for the command line.
package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
)

const (
	// connectTimeout allows for a server whose store is held by a long transaction.
	connectTimeout = 30 * time.Second
	// maxProblemBytes fits a problem that repeats the longest query.
	maxProblemBytes = 8 << 20
)

// Options say which database of which server to use.
type Options struct {
	// URL is where the server has its dashboard.
	URL      *url.URL
	Password string
	// TLS is for https. The default trusts the system's authorities.
	TLS      *tls.Config
	Database int
	// Progress, if set, hears how far a call has come.
	Progress func(rollcall.Progress)
}

// A Client serves one command: it asks for the settings and for today only when it connects.
type Client struct {
	opts      Options
	transport *http.Transport
	status    api.Status
}

var _ api.Database = (*Client)(nil)

// Connect returns once the server has answered.
func Connect(ctx context.Context, opts Options) (*Client, error) {
	c := &Client{opts: opts, transport: http.DefaultTransport.(*http.Transport).Clone()}
	c.transport.TLSClientConfig = opts.TLS.Clone()
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	var err error
	if c.status, err = get[api.Status](ctx, c, "/status", struct{}{}); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close hangs up.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// A request is one call. Its path follows [api.Prefix].
type request struct {
	method, path string
	params       url.Values
	body         io.Reader
	bodyType     string
	// data takes a stream.
	data io.Writer
}

func get[Result, Params any](ctx context.Context, c *Client, path string, params Params) (Result, error) {
	return do[Result](ctx, c, request{method: http.MethodGet, path: path, params: encode(params)})
}

func download[Result, Params any](ctx context.Context, c *Client, path string, params Params, w io.Writer) (Result, error) {
	return do[Result](ctx, c, request{method: http.MethodGet, path: path, params: encode(params), data: w})
}

func send[Result, Body any](ctx context.Context, c *Client, method, path string, body Body) (result Result, _ error) {
	encoded, err := cbor.Marshal(body)
	if err != nil {
		return result, err
	}
	return do[Result](ctx, c, request{method: method, path: path, params: url.Values{}, body: bytes.NewReader(encoded), bodyType: api.CBORType})
}

// do may return a result with a problem, to say what was done before it.
func do[Result any](ctx context.Context, c *Client, r request) (result Result, _ error) {
	reply, err := c.roundTrip(ctx, r)
	if err != nil {
		return result, c.lost(ctx, "no answer from", err)
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.Header.Get("Content-Type") != api.FramesType {
		return result, c.refusal(reply)
	}
	outcome, err := c.readFrames(ctx, reply.Body, r.data)
	if err != nil {
		return result, err
	}
	if len(outcome.Result) > 0 {
		err = api.Decoding.Unmarshal(outcome.Result, &result)
	}
	if outcome.Problem != nil {
		return result, outcome.Problem
	}
	return result, err
}

// roundTrip follows no redirect, which could take the password elsewhere.
func (c *Client) roundTrip(ctx context.Context, r request) (*http.Response, error) {
	target := c.opts.URL.JoinPath(api.Prefix, r.path)
	r.params.Set("db", strconv.Itoa(c.opts.Database))
	target.RawQuery = r.params.Encode()
	req, err := http.NewRequestWithContext(ctx, r.method, target.String(), r.body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", api.FramesType)
	if r.body != nil {
		req.Header.Set("Content-Type", r.bodyType)
	}
	if c.opts.Password != "" {
		req.SetBasicAuth("default", c.opts.Password)
	}
	return c.transport.RoundTrip(req)
}

func (c *Client) readFrames(ctx context.Context, body io.Reader, data io.Writer) (*api.Outcome, error) {
	for frames := api.Decoding.NewDecoder(body); ; {
		var frame api.Frame
		switch err := frames.Decode(&frame); {
		case err != nil:
			return nil, c.lost(ctx, "lost", err)
		case frame.Outcome != nil:
			return frame.Outcome, nil
		case frame.Progress != nil && c.opts.Progress != nil:
			c.opts.Progress(*frame.Progress)
		case frame.Data != nil && data != nil:
			if _, err := data.Write(frame.Data); err != nil {
				return nil, err
			}
		}
	}
}

// lost describes a server that did not answer, or not to the end.
func (c *Client) lost(ctx context.Context, what string, cause error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](cause); ok {
		return fmt.Errorf("the server at %s is not trusted: %w", c.opts.URL, untrusted)
	}
	// The cause is only text, or a broken connection would pass for a closed standard output.
	return fmt.Errorf("%s the server at %s: %s", what, c.opts.URL, cause.Error())
}

// refusal reads a reply that is not in frames.
func (c *Client) refusal(reply *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(reply.Body, maxProblemBytes)) // What came is all there is to show.
	var problem api.Problem
	if reply.Header.Get("Content-Type") == api.ProblemType && json.Unmarshal(body, &problem) == nil {
		return &problem
	}
	line, _, _ := strings.Cut(string(body), "\n")
	return fmt.Errorf("%s did not answer as a Rollcall server does: %s %.80q", c.opts.URL, reply.Status, line)
}
