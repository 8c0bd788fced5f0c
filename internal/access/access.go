// Package access decides who may connect to a server, and what they may do.
package access

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
)

// Level is what a client may do.
type Level uint8

// The levels, each of which allows more.
const (
	None Level = iota
	Read
	Write
)

// A Policy is a server's passwords and encryption. The zero value lets anyone on this machine write.
type Policy struct {
	// Password allows everything, and ReadPassword only reading. The second needs the first.
	Password, ReadPassword string
	// TLS, if set, is required of every client.
	TLS *tls.Config
}

// Anonymous returns the level of a client that has given no password.
func (p Policy) Anonymous() Level {
	if p.Password == "" {
		return Write
	}
	return None
}

// Check returns the level that a password gives. Its time tells nothing about the right ones.
func (p Policy) Check(password []byte) Level {
	given := sha256.Sum256(password)
	matches := func(want string) bool {
		sum := sha256.Sum256([]byte(want))
		return subtle.ConstantTimeCompare(given[:], sum[:]) == 1 && want != ""
	}
	switch writes, reads := matches(p.Password), matches(p.ReadPassword); {
	case writes:
		return Write
	case reads:
		return Read
	}
	return p.Anonymous()
}

// ErrNeedsPassword reports an address that other machines could reach, on a server with no password.
var ErrNeedsPassword = errors.New("is not a loopback address, so it needs a password")

// Listen opens a TCP address, unless the policy would leave it unprotected.
func (p Policy) Listen(ctx context.Context, address string) (net.Listener, error) {
	switch {
	case p.ReadPassword != "" && p.Password == "":
		return nil, errors.New("a read-only password needs a full password too, or anyone could write")
	case p.ReadPassword != "" && p.ReadPassword == p.Password:
		return nil, errors.New("the read-only password is the same as the full one")
	}
	resolved, err := p.resolve(address)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", resolved.String())
	if err == nil && p.TLS != nil {
		listener = tls.NewListener(listener, p.TLS)
	}
	return listener, err
}

// resolve looks a name up once, so that the address that is checked is the one that is opened.
func (p Policy) resolve(address string) (*net.TCPAddr, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err == nil && !resolved.IP.IsLoopback() && p.Password == "" {
		return nil, fmt.Errorf("%s %w", address, ErrNeedsPassword)
	}
	return resolved, err
}
