package redisproc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// portTakenMessage is in the log of a server that could not listen.
const portTakenMessage = "already in use"

var errPortTaken = errors.New("the port is taken")

// A Process is one run of a server.
type Process struct {
	cmd    *exec.Cmd
	log    *serverLog
	exited chan struct{}
}

// StartProcess runs cmd until its output has a line with readyMessage. Reading
// that, unlike polling the port, gives the exact moment of readiness and cannot
// mistake another process for ours. After an error nothing is left running.
func StartProcess(ctx context.Context, cmd *exec.Cmd, readyMessage string) (*Process, error) {
	log := &serverLog{readyMessage: readyMessage, ready: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = dieWithParent()
	cmd.WaitDelay = time.Second // a forked background save may hold the log open
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, log: log, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // the outcome is in cmd.ProcessState
		close(p.exited)
	}()

	select {
	case <-log.ready:
		return p, nil
	case <-ctx.Done():
		p.Kill()
		return nil, ctx.Err()
	case <-p.exited:
		if _, taken := p.Logged(portTakenMessage); taken {
			return nil, errPortTaken
		}
		return nil, p.failure()
	}
}

// Logged returns the rest of the first line of output that has message.
func (p *Process) Logged(message string) (rest string, found bool) {
	p.log.mu.Lock()
	defer p.log.mu.Unlock()
	return p.log.after(message)
}

// Kill ends the process at once, and waits until it is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // fails only if it has ended already
	<-p.exited
}

// Stop interrupts the process, and waits until it is gone. Unless it ended
// cleanly, the error holds its output.
func (p *Process) Stop() error {
	if p.cmd.Process.Signal(os.Interrupt) != nil {
		p.Kill() // it has ended already, or the system has no such signal
	}
	if <-p.exited; !p.cmd.ProcessState.Success() {
		return p.failure()
	}
	return nil
}

// failure describes a process that has exited.
func (p *Process) failure() error {
	return fmt.Errorf("%s:\n%s", p.cmd.ProcessState, strings.TrimSpace(p.log.text.String()))
}

// A serverLog keeps a server's output, and closes ready when the server says so.
type serverLog struct {
	readyMessage string
	ready        chan struct{}

	mu   sync.Mutex // guards text
	text strings.Builder
}

func (l *serverLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text.Write(p)
	select {
	case <-l.ready:
	default:
		if _, found := l.after(l.readyMessage); found {
			close(l.ready)
		}
	}
	return len(p), nil
}

// after does not find a line until it has ended.
func (l *serverLog) after(message string) (rest string, found bool) {
	_, rest, _ = strings.Cut(l.text.String(), message)
	rest, _, found = strings.Cut(rest, "\n")
	return rest, found
}
