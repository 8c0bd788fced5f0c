package redisproc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"
)

// Lines of Redis's log. Reading it, unlike polling the port, gives the exact
// moment of readiness and cannot mistake another process for ours.
const (
	readyMessage     = "Ready to accept connections"
	portTakenMessage = "Address already in use"
)

var errPortTaken = errors.New("the port is taken")

// A process is one run of redis-server.
type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
}

// startProcess returns once the server is ready. After an error nothing is left running.
func startProcess(ctx context.Context, program string, args []string) (*process, error) {
	log := &startupLog{ready: make(chan struct{})}
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = dieWithParent()
	cmd.WaitDelay = time.Second // a forked background save may hold the log open
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // the outcome is in cmd.ProcessState
		close(p.exited)
	}()

	select {
	case <-log.ready:
		return p, nil
	case <-ctx.Done():
		p.kill()
		return nil, ctx.Err()
	case <-p.exited:
		if bytes.Contains(log.text, []byte(portTakenMessage)) {
			return nil, errPortTaken
		}
		return nil, fmt.Errorf("%s:\n%s", cmd.ProcessState, bytes.TrimSpace(log.text))
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // fails only if it has ended already
	<-p.exited
}

// A startupLog keeps a server's output until it says that it is ready.
type startupLog struct {
	text  []byte
	ready chan struct{}
}

func (l *startupLog) Write(p []byte) (int, error) {
	select {
	case <-l.ready:
	default:
		l.text = append(l.text, p...)
		if bytes.Contains(l.text, []byte(readyMessage)) {
			close(l.ready)
		}
	}
	return len(p), nil
}
