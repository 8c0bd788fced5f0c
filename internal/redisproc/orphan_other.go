//go:build !linux

package redisproc

import "syscall"

// dieWithParent has no effect: only Linux can tie a process's life to its parent's.
func dieWithParent() *syscall.SysProcAttr {
	return nil
}
