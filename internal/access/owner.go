package access

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/big"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"time"
)

// ownerFile tells whoever can read a data directory how to reach the server that holds it.
const ownerFile = "SERVER"

// ownerName is the name in every such server's certificate.
const ownerName = "rollcall.invalid"

// ErrNotServed reports a directory that names no server.
var ErrNotServed = errors.New("no server holds the directory")

// An invitation is the contents of an owner file. Both ends prove that they have
// its key, which is new for each run. So a file that a crash left behind opens
// nothing, and sends nothing to a program that has since taken the port.
type invitation struct {
	Address netip.AddrPort `json:"address"`
	// Directory keeps a copy of the directory from leading to the original's server.
	Directory   []byte `json:"directory"`
	Seed        []byte `json:"seed"`
	Certificate []byte `json:"certificate"`
}

// ListenOwner opens a loopback port that only readers of dir can use. The caller
// must hold the directory until it has closed the listener.
func ListenOwner(ctx context.Context, dir string) (net.Listener, error) {
	invite, err := newInvitation(dir)
	if err != nil {
		return nil, err
	}
	config, err := invite.tlsConfig()
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, ownerFile)
	if invite.Address, err = netip.ParseAddrPort(listener.Addr().String()); err == nil {
		err = invite.write(path)
	}
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return ownerListener{tls.NewListener(listener, config), path}, nil
}

type ownerListener struct {
	net.Listener
	path string
}

func (l ownerListener) Close() error {
	err := l.Listener.Close()
	if err == nil {
		_ = os.Remove(l.path) // One that stays does no harm.
	}
	return err
}

// FindOwner returns the address of the server that last held dir, and the way to connect to it.
func FindOwner(dir string) (netip.AddrPort, *tls.Config, error) {
	data, err := os.ReadFile(filepath.Join(dir, ownerFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return netip.AddrPort{}, nil, err
	}
	var invite invitation
	// A server that is starting may have written only some of it.
	if err != nil || json.Unmarshal(data, &invite) != nil || !invite.Address.Addr().IsLoopback() || isElsewhere(string(invite.Directory), dir) {
		return netip.AddrPort{}, nil, ErrNotServed
	}
	config, err := invite.tlsConfig()
	return invite.Address, config, err
}

// isElsewhere allows for a directory that was moved, or is mounted under another name.
func isElsewhere(served, dir string) bool {
	theirs, theirErr := os.Stat(served)
	ours, ourErr := os.Stat(dir)
	return theirErr == nil && ourErr == nil && !os.SameFile(theirs, ours)
}

func newInvitation(dir string) (invitation, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return invitation{}, err
	}
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return invitation{}, err
	}
	template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: []string{ownerName}, NotAfter: time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	return invitation{Directory: []byte(dir), Seed: private.Seed(), Certificate: certificate}, err
}

// write makes a new file, since an old one may have been given wider permissions.
func (i invitation) write(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(i), file.Close())
}

// tlsConfig serves both ends.
func (i invitation) tlsConfig() (*tls.Config, error) {
	certificate, err := x509.ParseCertificate(i.Certificate)
	if err != nil || len(i.Seed) != ed25519.SeedSize {
		return nil, fmt.Errorf("%w: its %s file is damaged", ErrNotServed, ownerFile)
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate)
	return &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{i.Certificate}, PrivateKey: ed25519.NewKeyFromSeed(i.Seed)}},
		RootCAs:      trusted, ServerName: ownerName,
		ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert,
		MinVersion: tls.VersionTLS13,
	}, nil
}
