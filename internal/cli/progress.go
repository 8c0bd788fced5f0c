package cli

import (
	"os"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/rollcall/rollcall"
)

const (
	// progressDelay keeps quick work from flashing a bar.
	progressDelay = 300 * time.Millisecond
	progressWidth = 40
)

// A progressBar shows the latest task on standard error, once it has taken a
// moment. A task without a total gets a spinner.
type progressBar struct {
	enabled bool

	mu   sync.Mutex // guards task, and what it points to
	task *shownTask
}

type shownTask struct {
	rollcall.Progress
	inBytes bool
	delay   *time.Timer
	screen  *mpb.Progress // nil until the delay is over
	bar     *mpb.Bar
}

func (p *progressBar) report(state rollcall.Progress)      { p.update(state, false) }
func (p *progressBar) reportBytes(state rollcall.Progress) { p.update(state, true) }

func (p *progressBar) update(state rollcall.Progress, inBytes bool) {
	if !p.enabled {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	finished := state.Total > 0 && state.Done >= state.Total
	if finished || p.task != nil && p.task.Task != state.Task {
		p.clearLocked()
	}
	if finished {
		return
	}
	if p.task == nil {
		task := &shownTask{inBytes: inBytes}
		task.delay = time.AfterFunc(progressDelay, func() { p.show(task) })
		p.task = task
	}
	if p.task.Progress = state; p.task.bar != nil {
		p.task.bar.SetCurrent(state.Done)
	}
}

func (p *progressBar) show(task *shownTask) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.task != task {
		return
	}
	var style mpb.BarFillerBuilder = mpb.BarStyle().Lbound("").Filler("█").Tip("█").Padding("░").Rbound("")
	width, amount := progressWidth, decor.Percentage()
	switch {
	case task.Total > 0 && task.inBytes:
		amount = decor.CountersKibiByte("% .1f / % .1f")
	case task.inBytes:
		style, width, amount = mpb.SpinnerStyle(), 1, decor.CurrentKibiByte("% .1f")
	case task.Total == 0:
		style, width, amount = mpb.SpinnerStyle(), 1, decor.Elapsed(decor.ET_STYLE_GO)
	}
	task.screen = mpb.New(mpb.WithOutput(os.Stderr))
	task.bar = task.screen.New(task.Total, style, mpb.BarWidth(width),
		mpb.PrependDecorators(decor.Name(printable(task.Task))), mpb.AppendDecorators(amount))
	task.bar.SetCurrent(task.Done)
}

// clear returns once the bar is off the screen.
func (p *progressBar) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clearLocked()
}

func (p *progressBar) clearLocked() {
	if p.task == nil {
		return
	}
	p.task.delay.Stop()
	if p.task.bar != nil {
		p.task.bar.Abort(true)
		p.task.screen.Wait()
	}
	p.task = nil
}
