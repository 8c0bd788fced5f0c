package migrate

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/internal/glob"
	"github.com/rollcall/rollcall/internal/store"
)

// Options shape an import or an export. The zero value copies every key of
// every database to the database of the same number.
type Options struct {
	// Password is used unless the URL has one.
	Password string
	// TLS configures a rediss:// URL. The default trusts the system's authorities.
	TLS *tls.Config
	// Match holds glob patterns. If there are any, a key must match one.
	Match []string
	// Database, if set, is the only database here that takes part. Its partner is
	// the one in the URL, or else the one of the same number.
	Database *int
	// Replace overwrites the keys that would otherwise be kept.
	Replace bool
	// DryRun reports what would happen, and changes nothing on either side.
	DryRun bool
	// ListAll lifts [MaxListed].
	ListAll bool
	// Source names the server that an import reads, so that catching up can go on
	// at another address. The default is the address.
	Source string
}

func (o *Options) matches(key string) bool {
	return len(o.Match) == 0 || slices.ContainsFunc(o.Match, func(pattern string) bool { return glob.Match(pattern, key) })
}

// pattern matches at least the keys that take part.
func (o *Options) pattern() string {
	if len(o.Match) == 1 {
		return o.Match[0]
	}
	return "*"
}

// A pair is a database here and its partner there.
type pair struct {
	here  store.Space
	there int
}

// onlyPair returns the one pair that takes part, unless all do.
func (o *Options) onlyPair(e endpoint) (_ pair, only bool, err error) {
	here, there := cmp.Or(o.Database, e.database), cmp.Or(e.database, o.Database)
	switch {
	case here == nil:
		return pair{}, false, nil
	case *here < 0 || *here >= store.Databases:
		return pair{}, false, fmt.Errorf("there is no database %d here: choose one from 0 to %d", *here, store.Databases-1)
	}
	return pair{store.Database(*here), *there}, true, nil
}

// An endpoint is a server, and how to log in to it.
type endpoint struct {
	address        string
	user, password string
	database       *int
	tls            *tls.Config
}

var schemeUsesTLS = map[string]bool{"redis": false, "rediss": true, "valkey": false, "valkeys": true}

// IsURL reports whether text is meant as a server's URL, even if it is malformed.
func IsURL(text string) bool {
	scheme, rest, _ := strings.Cut(text, ":")
	_, known := schemeUsesTLS[strings.ToLower(scheme)]
	return known && (strings.HasPrefix(rest, "/") || strings.Contains(rest, "@"))
}

// errURL quotes nothing: a password with a stray character can end up in any part.
var errURL = errors.New("the URL must have the form redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or rediss://… for TLS; " +
	"write / ? # % in a password as %2F %3F %23 %25")

func parseEndpoint(text string, opts *Options) (endpoint, error) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || strings.ContainsAny(text, "?#") {
		return endpoint{}, errURL
	}
	secure, known := schemeUsesTLS[u.Scheme]
	port, err := strconv.ParseUint(cmp.Or(u.Port(), "6379"), 10, 16)
	if !known || err != nil {
		return endpoint{}, errURL
	}
	e := endpoint{address: net.JoinHostPort(u.Hostname(), strconv.FormatUint(port, 10)), user: u.User.Username()}
	if path := strings.TrimPrefix(u.Path, "/"); path != "" {
		n, err := strconv.ParseUint(path, 10, 31)
		if err != nil {
			return endpoint{}, errURL
		}
		e.database = new(int(n))
	}
	password, hasColon := u.User.Password()
	if e.password = cmp.Or(password, opts.Password); e.password == "" && !hasColon {
		e.user, e.password = "", e.user // As redis-cli reads it.
	}
	switch {
	case secure:
		e.tls = cmp.Or(opts.TLS, &tls.Config{MinVersion: tls.VersionTLS12}).Clone()
		e.tls.ServerName = cmp.Or(e.tls.ServerName, u.Hostname())
	case opts.TLS != nil:
		return endpoint{}, errors.New("TLS settings need a rediss:// URL")
	}
	return e, nil
}
