//go:build !linux

package link

import "net"

// loops is empty: only Linux has event loops.
type loops struct{}

func (loops) start(*Runner, net.Conn, func(Link)) bool { return false }

func (loops) close() {}
