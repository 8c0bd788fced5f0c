package web

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/rollcall/rollcall/internal/api"
)

// stream makes the reply a file. Until its first 64 KiB are full, an error can still replace it.
func (c *call) stream(mediaType, name string) *bufio.Writer {
	c.download = &download{call: c, mediaType: mediaType, name: name}
	c.download.buffer = bufio.NewWriterSize(c.download, writeChunk)
	return c.download.buffer
}

// A download is a reply that is a file.
type download struct {
	*call
	mediaType, name string
	buffer          *bufio.Writer
}

func (d *download) Write(p []byte) (n int, err error) {
	if d.frames != nil {
		n, err = len(p), d.frames.send(api.Frame{Data: p})
	} else {
		d.begin()
		n, err = d.exchange.Write(p)
	}
	d.broken = err != nil
	return n, err
}

func (d *download) begin() {
	if d.status == 0 {
		d.Header().Set("Content-Type", d.mediaType)
		d.Header().Set("Content-Disposition", `attachment; filename="`+d.name+`"`)
		d.WriteHeader(http.StatusOK)
	}
}

// finish sends the result or the error. A stream's result is only for frames.
func (c *call) finish(result any, err error) {
	if c.download != nil && (err == nil || c.frames != nil) {
		if flushErr := c.download.buffer.Flush(); err == nil {
			err = flushErr
		}
	}
	if err != nil {
		c.problem = c.explain(err)
	}
	switch {
	case c.frames != nil:
		c.frames.end(result, c.problem)
	case err != nil && c.status != 0:
		// Only a broken connection tells the client that the file is not whole.
		panic(http.ErrAbortHandler)
	case err != nil:
		c.refuse(c.problem)
	case c.download != nil:
		c.download.begin()
	default:
		header := c.Header()
		header.Set("Content-Type", jsonType)
		header.Set("Server-Timing", "query;dur="+strconv.FormatFloat(float64(time.Since(c.started))/float64(time.Millisecond), 'f', 3, 64))
		writeJSON(c.exchange, result)
	}
}

func writeJSON(w io.Writer, value any) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It fails only if the client has gone.
}
