package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/web/client"
)

// connectRemote reaches the server that --server names.
func (a *app) connectRemote(ctx context.Context) (_ *client.Client, err error) {
	opts := client.Options{Database: a.database, Progress: a.progress.report}
	if opts.URL, err = a.serverURL(); err != nil {
		return nil, err
	}
	if opts.Password, err = passwordFrom(a.passwordFile, passwordEnv); err != nil {
		return nil, fmt.Errorf("--server-password-file: %w", err)
	}
	if _, opts.TLS, err = readAuthorities(a.caFile); err != nil {
		return nil, fmt.Errorf("--server-ca: %w", err)
	}
	server, err := client.Connect(ctx, opts)
	if refused, ok := errors.AsType[*api.Problem](err); ok && refused.Status == http.StatusUnauthorized && opts.Password == "" {
		return nil, fmt.Errorf("%s needs a password: give --server-password-file, or set %s", a.server, passwordEnv)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok && a.caFile == "" {
		return nil, fmt.Errorf("%w\nTo trust a certificate of your own, give --server-ca", err)
	}
	if err != nil && strings.HasSuffix(defaultRESPAddress, ":"+opts.URL.Port()) {
		return nil, fmt.Errorf("%w\nThat is the usual Redis port, and --server needs the HTTP one, such as %s", err, defaultHTTPAddress)
	}
	return server, err
}

// connectStore opens the database that --store names.
func (a *app) connectStore(ctx context.Context, opts rollcall.Options) (_ *rollcall.DB, err error) {
	if opts, err = a.withStoreLogin(opts); err != nil {
		return nil, err
	}
	return rollcall.Connect(ctx, a.store, opts)
}

func (a *app) withStoreLogin(opts rollcall.Options) (_ rollcall.Options, err error) {
	if _, opts.TLS, err = readAuthorities(a.storeCAFile); err != nil {
		return opts, fmt.Errorf("--store-ca: %w", err)
	}
	opts.Password = os.Getenv(storePasswordEnv)
	return opts, nil
}

// connectOwner reaches the server that holds the data directory.
func (a *app) connectOwner(ctx context.Context) (*client.Client, error) {
	address, config, err := access.FindOwner(a.dir)
	if err != nil {
		return nil, err
	}
	return client.Connect(ctx, client.Options{
		URL: &url.URL{Scheme: "https", Host: address.String()}, TLS: config, Database: a.database, Progress: a.progress.report,
	})
}

// explainOwner returns nil if it is no server that holds the directory.
func explainOwner(err error) error {
	if errors.Is(err, access.ErrNotServed) {
		return nil
	}
	return fmt.Errorf("%w\nA server in another container or on another machine needs --server URL", err)
}

// passwordFrom reads a file if one is named, and otherwise a variable of the environment.
func passwordFrom(path, variable string) (string, error) {
	if path == "" {
		return os.Getenv(variable), nil
	}
	return readPassword(path)
}

// readAuthorities returns nothing, for the system's authorities, if there is no path.
func readAuthorities(path string) (pem []byte, config *tls.Config, err error) {
	if path == "" {
		return nil, nil, nil
	}
	if pem, err = os.ReadFile(path); err != nil {
		return nil, nil, err
	}
	if config, err = access.Trusting(pem); err != nil {
		return nil, nil, fmt.Errorf("%s %w", path, err)
	}
	return pem, config, nil
}
