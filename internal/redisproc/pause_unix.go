//go:build unix

package redisproc

import "syscall"

// Pause takes all processor time from the process until Resume.
func (p *Process) Pause() error {
	return p.cmd.Process.Signal(syscall.SIGSTOP)
}

// Resume lets a paused process go on.
func (p *Process) Resume() error {
	return p.cmd.Process.Signal(syscall.SIGCONT)
}
