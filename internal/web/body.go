package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/rollcall/rollcall/internal/api"
)

const (
	// maxBodyBytes fits about a million numeric ids, which one transaction stores in a moment.
	maxBodyBytes = 8 << 20
	// maxBufferedBytes limits the bodies past smallBodyBytes that are in memory together.
	maxBufferedBytes, smallBodyBytes = 64 << 20, 16 << 10
)

// readBody takes JSON whatever the Content-Type says, since curl's default says otherwise.
func (c *call) readBody(into any) error {
	data, err := c.bodyBytes()
	if err != nil {
		return err
	}
	if c.request.Header.Get("Content-Type") == api.CBORType {
		err = api.Decoding.Unmarshal(data, into)
	} else {
		err = decodeJSON(data, into)
	}
	if err != nil {
		return badRequest("the body is not what this endpoint takes: %.200s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

func (c *call) bodyBytes() ([]byte, error) {
	size, body := c.request.ContentLength, c.request.Body
	if size > maxBodyBytes {
		return nil, errTooLarge(maxBodyBytes)
	}
	if size < 0 || size > smallBodyBytes {
		weight := size
		if size < 0 {
			weight = maxBodyBytes
		}
		if err := c.enter(c.server.bodies, weight); err != nil {
			return nil, err
		}
	}
	data := bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
	if _, err := data.ReadFrom(http.MaxBytesReader(c.ResponseWriter, body, maxBodyBytes)); err != nil {
		return nil, bodyProblem(err)
	}
	return data.Bytes(), nil
}

func decodeJSON(data []byte, into any) error {
	// Decoding would replace the bad bytes, and so make one name of several.
	if !utf8.Valid(data) {
		return errors.New("it is not UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Errorf("%s cannot be a JSON %s", wrong.Field, wrong.Value)
	} else if ok || errors.Is(err, io.EOF) {
		return errors.New("it must be a JSON object")
	}
	if err == nil && len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return errors.New("it goes on after the JSON object")
	}
	return err
}

func errTooLarge(limit int64) *api.Problem {
	return api.NewProblem(http.StatusRequestEntityTooLarge, "too_large",
		fmt.Sprintf("the body is larger than %s: send it in parts", humanize.IBytes(uint64(limit))))
}

// bodyProblem describes a failure to read from the client.
func bodyProblem(err error) *api.Problem {
	if exceeded, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errTooLarge(exceeded.Limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return api.NewProblem(http.StatusRequestTimeout, "", "the body did not arrive in time")
	}
	return badRequest("the body did not arrive whole: %v", err)
}
