package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/server"
)

type serveFlags struct {
	address, sync                  string
	passwordFile, readPasswordFile string
	certFile, keyFile              string
	maxClients                     int
}

func (a *app) serveCommand() *cobra.Command {
	f := serveFlags{maxClients: server.DefaultMaxClients}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the Redis protocol",
		Long: `Answer Redis clients until interrupted. Bitmap, HyperLogLog, lock, queue and SCAN
code runs unchanged, and RC.COUNT and its kin query the same keys.

Without a password, only this machine may connect.`,
		Example: `  rollcall serve
  redis-cli -p 6380 SETBIT login:2019-01-01 88000 1
  redis-cli -p 6380 RC.COUNT 'login[2019]'
  rollcall serve --resp 0.0.0.0:6380 --password-file password.txt --tls-cert cert.pem --tls-key key.pem`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.address, "resp", "127.0.0.1:6380", "listen for Redis clients on `ADDR`")
	flags.StringVar(&f.sync, "sync", "always", "`WHEN` writes reach the disk: always, before each reply; or everysec, risking the last second")
	flags.StringVar(&f.passwordFile, "password-file", "", "require the password in `FILE`")
	flags.StringVar(&f.readPasswordFile, "read-password-file", "", "let the password in `FILE` read but not write")
	flags.StringVar(&f.certFile, "tls-cert", "", "require TLS, with the PEM certificate chain in `FILE`")
	flags.StringVar(&f.keyFile, "tls-key", "", "the certificate's PEM private key is in `FILE`")
	flags.Var(within(&f.maxClients, 1, math.MaxInt), "max-clients", "refuse connections past N")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	completeFlag(cmd, "sync", "always", "everysec")
	return cmd
}

func (a *app) serve(ctx context.Context, f serveFlags) error {
	if f.sync != "always" && f.sync != "everysec" {
		return fmt.Errorf("--sync is %q, but must be always or everysec", f.sync)
	}
	policy, err := f.policy()
	if err != nil {
		return err
	}
	// Listening comes first, so that a bad address makes no directory.
	listener, err := policy.Listen(ctx, f.address)
	if errors.Is(err, access.ErrNeedsPassword) {
		return fmt.Errorf("%w: give one with --password-file", err)
	} else if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()

	db, err := a.open(ctx, false)
	if err != nil {
		return err
	}
	a.announce(db)
	announceServer(db, listener.Addr())
	// The work of clients draws no progress bars here.
	err = server.New(db, server.Options{
		Access: policy, SyncLater: f.sync == "everysec", Version: buildVersion(), MaxClients: f.maxClients,
		ScriptMemory: min(int64(a.memory)/2, server.DefaultScriptMemory),
	}).Serve(rollcall.WithProgress(ctx, func(rollcall.Progress) {}), listener)
	if err = errors.Join(err, db.Close()); err == nil {
		say("Stopped. Every write is on disk.")
	}
	return err
}

func announceServer(db *rollcall.DB, address net.Addr) {
	say(fmt.Sprintf("Time zone %s; today is %s.", db.Config().TimeZone, db.Today()))
	say(fmt.Sprintf("Serving the Redis protocol on %s", address))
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
