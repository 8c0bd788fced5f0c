package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
)

const (
	dataEnv     = "ROLLCALL_DATA"
	serverEnv   = "ROLLCALL_SERVER"
	passwordEnv = "ROLLCALL_PASSWORD"
	storeEnv    = "ROLLCALL_STORE"

	storePasswordEnv = "ROLLCALL_STORE_PASSWORD"

	// noServer annotates a command that does its work in this process.
	noServer = "no server"
)

// A location is one database of a server, or else of a store, or else of a data directory.
type location struct {
	dir, server, store   string
	passwordFile, caFile string // for the server
	storeCAFile          string
	database             int
}

func (l *location) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&l.dir, "data", defaultDirectory(), "data directory `DIR`; "+dataEnv+" sets the default")
	flags.Var(within(&l.database, 0, rollcall.Databases-1), "db", fmt.Sprintf("database, from 0 to %d", rollcall.Databases-1))
	flags.StringVar(&l.server, "server", "", "use the server at the http or https `URL` instead (default: $"+serverEnv+")")
	flags.StringVar(&l.passwordFile, "server-password-file", "", "the server's password is in `FILE` (default: $"+passwordEnv+")")
	flags.StringVar(&l.caFile, "server-ca", "", "trust the PEM certificates in `FILE` for the server, instead of the system's")
	flags.StringVar(&l.store, "store", "", "keep the data in the Redis cluster at `URL` instead (default: $"+storeEnv+")")
	flags.StringVar(&l.storeCAFile, "store-ca", "", "trust the PEM certificates in `FILE` for the store, instead of the system's")
	cobra.CheckErr(root.MarkPersistentFlagDirname("data"))
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error { return l.resolve(cmd) }
}

func defaultDirectory() string { return cmp.Or(os.Getenv(dataEnv), "./rollcall-data") }

// resolve takes the place from the environment, unless a flag names one.
func (l *location) resolve(cmd *cobra.Command) error {
	_, inProcess := cmd.Annotations[noServer]
	flags := cmd.Flags()
	given := slices.DeleteFunc([]string{"data", "server", "store"}, func(name string) bool { return !flags.Changed(name) })
	switch {
	case len(given) > 1:
		return fmt.Errorf("--%s and --%s each say where the data is: give only one", given[0], given[1])
	case rollcall.IsRedisURL(l.dir): // It is not quoted, since it may hold a password.
		return fmt.Errorf("--data and %s name a directory: give a Redis URL to --store or %s", dataEnv, storeEnv)
	case flags.Changed("server") && inProcess:
		return fmt.Errorf("%s works in this process, so it cannot take --server", cmd.Name())
	case len(given) == 1 && given[0] != "data" && l.server+l.store == "":
		return fmt.Errorf("--%s is empty: give a URL", given[0])
	case len(given) == 1:
	case os.Getenv(serverEnv) != "" && !inProcess:
		l.server = os.Getenv(serverEnv)
	default:
		l.store = os.Getenv(storeEnv)
	}
	return nil
}

func (l location) isDirectory() bool { return l.server == "" && l.store == "" }

// String names the place without any password.
func (l location) String() string {
	if l.store != "" {
		return "the store"
	}
	return cmp.Or(l.server, l.dir)
}

// command returns a command line, ready to paste, that runs at the location.
func (l location) command(args ...string) string {
	add := func(flag, value, usual string) {
		if value != usual {
			args = append(args, flag, value)
		}
	}
	switch overridden := os.Getenv(serverEnv) != ""; {
	case l.server != "":
		add("--server", l.server, os.Getenv(serverEnv))
		add("--server-password-file", l.passwordFile, "")
		add("--server-ca", l.caFile, "")
	case l.store != "":
		if overridden || l.store != os.Getenv(storeEnv) {
			args = append(args, "--store", withoutPassword(l.store))
		}
		add("--store-ca", l.storeCAFile, "")
	case overridden || os.Getenv(storeEnv) != "":
		args = append(args, "--data", l.dir)
	default:
		add("--data", l.dir, defaultDirectory())
	}
	add("--db", strconv.Itoa(l.database), "0")
	return "rollcall " + shellJoin(args)
}

func withoutPassword(address string) string {
	if strings.Contains(address, "@") {
		return "URL"
	}
	return address
}

// serverURL repeats nothing of a bad address, which may hold a password.
func (l location) serverURL() (*url.URL, error) {
	if strings.Contains(l.server, "@") {
		return nil, fmt.Errorf("the server's URL cannot hold a password: give --server-password-file, or set %s", passwordEnv)
	}
	address := l.server
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.RawQuery != "" {
		return nil, errors.New("the server's URL must be that of its dashboard, such as http://127.0.0.1:8380")
	}
	if l.caFile != "" && u.Scheme != "https" {
		return nil, errors.New("--server-ca needs an https URL")
	}
	return u, nil
}
