package client

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
)

// Users reads one id a line, since no id has a control character.
func (c *Client) Users(ctx context.Context, query string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		r, w := io.Pipe()
		defer func() { _ = r.Close() }()
		go func() {
			_, err := download[api.Downloaded](ctx, c, "/users/download", api.Query{Q: query}, w)
			w.CloseWithError(err)
		}()
		for lines := bufio.NewReaderSize(r, 64<<10); ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield("", err)
				}
				return
			}
			if !yield(line[:len(line)-1], nil) {
				return
			}
		}
	}
}

// WriteRoaring implements [api.Database].
func (c *Client) WriteRoaring(ctx context.Context, w io.Writer, query string, wide bool) (int, error) {
	params := api.DownloadParams{Query: api.Query{Q: query}, Format: "roaring"}
	if wide {
		params.Format = "roaring64"
	}
	result, err := download[api.Downloaded](ctx, c, "/users/download", params, w)
	return result.Bits, err
}

// Export implements [api.Database].
func (c *Client) Export(ctx context.Context, w io.Writer, format rollcall.ExportFormat, names ...string) (rollcall.ExportSummary, error) {
	return download[rollcall.ExportSummary](ctx, c, "/export", api.ExportParams{Names: names, Format: format}, w)
}

// StreamBackup implements [api.Database].
func (c *Client) StreamBackup(ctx context.Context, w io.Writer) (rollcall.BackupInfo, error) {
	return download[rollcall.BackupInfo](ctx, c, "/backup", api.BackupParams{Format: "data"}, w)
}

// ErrUnsettled reports an import whose outcome was not heard, after the server had the whole file.
var ErrUnsettled = errors.New("the server gave no outcome")

// ImportFile uploads the file. A read of it that is blocked may outlast the call.
func (c *Client) ImportFile(ctx context.Context, file io.Reader, p api.ImportParams) (api.Imported, error) {
	r, w := io.Pipe()
	defer func() { _ = r.Close() }()
	copied := make(chan error, 1)
	go func() {
		_, err := io.Copy(w, file)
		copied <- err
		w.CloseWithError(err)
	}()
	imported, err := do[api.Imported](ctx, c, request{
		method: http.MethodPost, path: "/import", params: encode(p), body: r, bodyType: "application/octet-stream",
	})
	if _, answered := errors.AsType[*api.Problem](err); err == nil || answered || len(copied) == 0 {
		return imported, err
	}
	switch copyErr := <-copied; {
	case copyErr == nil:
		err = fmt.Errorf("%w: %w", ErrUnsettled, err)
	case !errors.Is(copyErr, io.ErrClosedPipe):
		err = fmt.Errorf("%s: %w", p.Name, copyErr)
	}
	return imported, err
}

// CopyFromRedis implements [api.Database].
func (c *Client) CopyFromRedis(ctx context.Context, r api.RedisRequest) (rollcall.RedisReport, error) {
	return send[rollcall.RedisReport](ctx, c, http.MethodPost, "/redis/import", r)
}

// CopyToRedis implements [api.Database].
func (c *Client) CopyToRedis(ctx context.Context, r api.RedisRequest) (rollcall.RedisReport, error) {
	return send[rollcall.RedisReport](ctx, c, http.MethodPost, "/redis/export", r)
}
