//go:build !unix

package redisproc

// Pause has no effect: the system has no signal for it.
func (p *Process) Pause() error { return nil }

// Resume has no effect.
func (p *Process) Resume() error { return nil }
