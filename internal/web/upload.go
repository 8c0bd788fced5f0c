package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"time"

	"github.com/rollcall/rollcall/internal/api"
)

// An upload is a file that arrives as the body, or as the only part of a form.
// Its failures are problems, so that no reader takes a cut for the end of the file.
type upload struct {
	*call
	name string
	body io.Reader
	form *multipart.Reader
	err  error
}

func (c *call) openUpload() (*upload, error) {
	if c.frames != nil {
		c.frames.silence()
	}
	r := c.request
	if limit := c.server.MaxUploadBytes; !c.owner {
		if r.ContentLength > limit {
			return nil, errTooLarge(limit)
		}
		r.Body = http.MaxBytesReader(c.ResponseWriter, r.Body, limit)
	}
	u := &upload{call: c, body: r.Body}
	// An import cannot stop while it waits for the client.
	stop := context.AfterFunc(c.ctx, func() { u.setDeadline(time.Now()) })
	c.releases = append(c.releases, func() { stop() })
	u.extendDeadline()

	var err error
	if u.form, err = r.MultipartReader(); errors.Is(err, http.ErrNotMultipart) {
		return u, nil
	} else if err != nil {
		return nil, bodyProblem(err)
	}
	part, err := u.form.NextPart()
	if err != nil {
		return nil, bodyProblem(err)
	}
	if u.name, u.body = part.FileName(), part; u.name == "" {
		return nil, errOneFile
	}
	return u, nil
}

var errOneFile = badRequest("a form must hold one file and nothing else: give the options in the URL")

func (u *upload) Read(p []byte) (n int, err error) {
	if u.extendDeadline(); u.err != nil || u.ctx.Err() != nil {
		return 0, cmp.Or(u.err, u.ctx.Err())
	}
	switch n, err = u.body.Read(p); {
	case err == nil:
	case u.ctx.Err() != nil && !errors.Is(context.Cause(u.ctx), context.Canceled):
		u.err = context.Cause(u.ctx)
	case errors.Is(err, io.EOF):
		u.err = u.end()
	default:
		u.err = bodyProblem(err)
	}
	return n, u.err
}

// end returns [io.EOF] if the file was all that the client sent.
func (u *upload) end() error {
	if u.form != nil {
		// A form that was cut short gives an error that only wraps io.EOF.
		if _, err := u.form.NextPart(); err == nil {
			return errOneFile
		} else if err != io.EOF {
			return bodyProblem(err)
		}
	}
	// From here on, the server watches the connection only to see the client leave.
	u.setDeadline(time.Time{})
	return io.EOF
}

func (u *upload) extendDeadline() {
	if u.stall > 0 && u.err == nil {
		u.setDeadline(time.Now().Add(u.stall))
	}
}

func (u *upload) setDeadline(t time.Time) {
	_ = http.NewResponseController(u.ResponseWriter).SetReadDeadline(t) // The read fails too.
}

func importFile(c *call, p *api.ImportParams) (imported api.Imported, err error) {
	file, err := c.openUpload()
	if err != nil {
		return imported, err
	}
	p.Name = cmp.Or(p.Name, file.name, "the upload")
	if p.DryRun {
		imported, err = api.Preview(c.ctx, file, *p, c.db.Config().TimeZone, c.server.Memory)
	} else {
		imported, err = c.db.ImportFile(c.ctx, file, *p)
	}
	if err != nil && file.err != nil && !errors.Is(file.err, io.EOF) {
		err = file.err
	}
	return imported, err
}
