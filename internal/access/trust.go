package access

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
)

// Trusting returns a client's configuration that trusts only the PEM
// certificates in authorities. Without any it is nil, for the system's.
func Trusting(authorities []byte) (*tls.Config, error) {
	if authorities == nil {
		return nil, nil
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(authorities) {
		return nil, errors.New("holds no PEM certificate")
	}
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, nil
}
