package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/server"
	"github.com/rollcall/rollcall/internal/web"
)

const (
	defaultRESPAddress = "127.0.0.1:6380"
	defaultHTTPAddress = "127.0.0.1:8380"
	// noAddress turns a port off.
	noAddress = "off"
)

type serveFlags struct {
	respAddress, httpAddress, sync string
	passwordFile, readPasswordFile string
	certFile, keyFile              string
	logLevel, logFormat            string
	web                            web.Options
}

func (a *app) serveCommand() *cobra.Command {
	f := serveFlags{web: web.Options{MaxClients: server.DefaultMaxClients, MaxQueries: web.DefaultMaxQueries(), MaxUploadBytes: web.DefaultMaxUploadBytes}}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the Redis protocol, the HTTP API and the dashboard",
		Long: `Answer Redis and HTTP clients until interrupted. Bitmap, HyperLogLog, lock, queue and SCAN
code runs unchanged, and RC.COUNT, the API and the dashboard query the same keys.
Other commands keep working on the data directory: they go through this server.

The passwords and TLS cover both ports. Without a password, only this machine may connect.`,
		Example: `  rollcall serve
  redis-cli -p 6380 SETBIT login:2019-01-01 88000 1
  curl -G localhost:8380/api/v1/count --data-urlencode 'q=login[2019]'
  rollcall serve --resp :6380 --http :8380 --password-file password.txt --tls-cert cert.pem --tls-key key.pem`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		Annotations:       map[string]string{noServer: ""},
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.respAddress, "resp", defaultRESPAddress, "listen for Redis clients on `ADDR`, or off")
	flags.StringVar(&f.httpAddress, "http", defaultHTTPAddress, "serve the API and the dashboard on `ADDR`, or off")
	flags.StringVar(&f.sync, "sync", "always", "`WHEN` Redis clients' writes reach the disk: always, before each reply; or everysec, risking the last second")
	flags.StringVar(&f.passwordFile, "password-file", "", "require the password in `FILE`")
	flags.StringVar(&f.readPasswordFile, "read-password-file", "", "let the password in `FILE` read but not write")
	flags.StringVar(&f.certFile, "tls-cert", "", "require TLS, with the PEM certificate chain in `FILE`")
	flags.StringVar(&f.keyFile, "tls-key", "", "the certificate's PEM private key is in `FILE`")
	flags.StringArrayVar(&f.web.Hosts, "http-host", nil, "without a password, also answer to the host `NAME` of a proxy; may be repeated")
	flags.Var(within(&f.web.MaxClients, 1, math.MaxInt), "max-clients", "refuse connections past N on each port")
	flags.Var(within(&f.web.MaxQueries, 1, math.MaxInt), "max-queries", "run at most N heavy HTTP queries at once")
	flags.DurationVar(&f.web.QueryTimeout, "query-timeout", web.DefaultQueryTimeout, "stop an HTTP query after this `TIME`")
	flags.Var((*sizeFlag)(&f.web.MaxUploadBytes), "max-upload", "refuse a larger file over HTTP")
	flags.StringVar(&f.logLevel, "log-level", "info", "log from this `LEVEL` up: debug (every HTTP request), info, warn or error")
	flags.StringVar(&f.logFormat, "log-format", "text", "`FORMAT` of the log: text or json")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	completeFlag(cmd, "sync", "always", "everysec")
	completeFlag(cmd, "log-level", "debug", "info", "warn", "error")
	completeFlag(cmd, "log-format", "text", "json")
	return cmd
}

func (a *app) serve(ctx context.Context, f serveFlags) error {
	switch {
	case f.sync != "always" && f.sync != "everysec":
		return fmt.Errorf("--sync is %q, but must be always or everysec", f.sync)
	case f.web.QueryTimeout <= 0:
		return errors.New("--query-timeout must be more than zero, such as 30s or 5m")
	}
	if f.respAddress == noAddress && f.httpAddress == noAddress {
		return errors.New("--resp and --http are both off, which leaves nothing to serve")
	}
	tell, err := f.startLog()
	if err != nil {
		return err
	}
	if f.web.Access, err = f.policy(); err != nil {
		return err
	}
	// Listening comes first, so that a bad address makes no directory.
	h := hosting{webOptions: f.web, syncLater: f.sync == "everysec", tell: tell}
	defer h.close()
	if h.resp, err = listen(ctx, f.web.Access, "--resp", f.respAddress); err != nil {
		return err
	}
	if h.http, err = listen(ctx, f.web.Access, "--http", f.httpAddress); err != nil {
		return err
	}
	reached, err := a.reach(ctx, rollcall.Options{LockWait: lockWait})
	if err != nil {
		return err
	}
	db := reached.db
	if db == nil {
		return errors.Join(fmt.Errorf("%s is being served already: give another directory with --data", a.dir), reached.close())
	}
	a.announce(reached, tell)
	tell(fmt.Sprintf("Time zone %s; today is %s.", db.Config().TimeZone, db.Today()))
	if err = errors.Join(a.host(ctx, db, h), db.Close()); err == nil {
		tell("Stopped. Every write is stored.")
	}
	return err
}

// listen returns nil for a port that is off.
func listen(ctx context.Context, policy access.Policy, flag, address string) (net.Listener, error) {
	if address == noAddress {
		return nil, nil
	}
	listener, err := policy.Listen(ctx, address)
	if errors.Is(err, access.ErrNeedsPassword) {
		return nil, fmt.Errorf("%w: give one with --password-file", err)
	} else if _, ok := errors.AsType[net.Error](err); ok {
		return nil, fmt.Errorf("%w\nGive %s another HOST:PORT, or off", err, flag)
	}
	return listener, err
}

// startLog sets the process's logger, and returns the way to tell people what the server does.
func (f serveFlags) startLog() (tell func(string), _ error) {
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return nil, fmt.Errorf("--log-level is %q, but must be debug, info, warn or error", f.logLevel)
	}
	switch opts := (&slog.HandlerOptions{Level: level}); f.logFormat {
	case "text":
		slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, opts)))
		return say, nil
	case "json":
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, opts)))
		return func(message string) { slog.Info(message) }, nil
	}
	return nil, fmt.Errorf("--log-format is %q, but must be text or json", f.logFormat)
}

func (f serveFlags) policy() (p access.Policy, err error) {
	if p.Password, err = readPassword(f.passwordFile); err != nil {
		return p, fmt.Errorf("--password-file: %w", err)
	}
	if p.ReadPassword, err = readPassword(f.readPasswordFile); err != nil {
		return p, fmt.Errorf("--read-password-file: %w", err)
	}
	if f.certFile == "" && f.keyFile == "" {
		return p, nil
	}
	certificate, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
	if err != nil {
		return p, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	p.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	return p, nil
}

// readPassword leaves out what editors add: a byte-order mark and a line ending.
func readPassword(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	password := strings.TrimRight(strings.TrimPrefix(string(data), "\ufeff"), "\r\n")
	if password == "" || strings.ContainsAny(password, "\r\n\x00") {
		return "", fmt.Errorf("%s must hold a password, on one line of UTF-8", path)
	}
	return password, nil
}
