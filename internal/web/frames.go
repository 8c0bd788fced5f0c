package web

import (
	"net/http"
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
)

// progressInterval is about as often as a terminal redraws its bar.
const progressInterval = 100 * time.Millisecond

// A frameWriter sends a reply as [api.Frame] values. Progress may come from any goroutine.
type frameWriter struct {
	mu       sync.Mutex
	to       *exchange
	reported time.Time
	showing  bool // the client has not heard that a task ended
	// quiet drops progress: during an upload, which a reply would cut short, and after the end.
	quiet bool
}

func (f *frameWriter) silence() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.quiet = true
}

func (f *frameWriter) progress(p rollcall.Progress) {
	f.mu.Lock()
	defer f.mu.Unlock()
	// A client that is not reading must not be sent enough to block the task.
	finished := p.Done >= p.Total
	if f.quiet || finished && !f.showing || !finished && time.Since(f.reported) < progressInterval {
		return
	}
	f.reported, f.showing = time.Now(), !finished
	if f.write(http.StatusOK, api.Frame{Progress: &p}) == nil {
		_ = http.NewResponseController(f.to).Flush() // The next write fails too.
	}
}

func (f *frameWriter) send(frame api.Frame) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.write(http.StatusOK, frame)
}

func (f *frameWriter) end(result any, problem *api.Problem) {
	f.silence()
	encoded, err := cbor.Marshal(result)
	if err != nil {
		problem = api.NewProblem(http.StatusInternalServerError, "", err.Error())
	}
	status := http.StatusOK
	if problem != nil {
		status = problem.Status
	}
	_ = f.write(status, api.Frame{Outcome: &api.Outcome{Result: encoded, Problem: problem}}) // It fails only if the client has gone.
}

func (f *frameWriter) write(status int, frame api.Frame) error {
	if f.to.status == 0 {
		f.to.Header().Set("Content-Type", api.FramesType)
		f.to.WriteHeader(status)
	}
	return cbor.NewEncoder(f.to).Encode(frame)
}
