// Package redisnet reaches other people's Redis and Valkey servers: it reads
// their URLs, logs in, and routes commands through a cluster's failovers.
package redisnet

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/redis/rueidis"
)

// replyTimeout gives up on a server that has stopped answering.
const replyTimeout = time.Minute

var (
	// ErrNoDatabase reports a database that the server does not have.
	ErrNoDatabase = errors.New("the server has no such database")
	// ErrURL quotes nothing: a password with a stray character can end up in any part.
	ErrURL = errors.New("the URL must have the form redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or rediss://… for TLS; " +
		"write / ? # % in a password as %2F %3F %23 %25")
)

// An Endpoint is a server, and how to log in to it.
type Endpoint struct {
	Address string
	// Database is nil unless the URL names one.
	Database *int

	user, password string
	tls            *tls.Config
}

var schemeUsesTLS = map[string]bool{"redis": false, "rediss": true, "valkey": false, "valkeys": true}

// IsURL reports whether text is meant as a server's URL, even if it is malformed.
func IsURL(text string) bool {
	scheme, rest, _ := strings.Cut(text, ":")
	_, known := schemeUsesTLS[strings.ToLower(scheme)]
	return known && (strings.HasPrefix(rest, "/") || strings.Contains(rest, "@"))
}

// Parse reads a URL. The password is used unless the URL has one, and a nil config trusts the system's authorities.
func Parse(text, password string, config *tls.Config) (Endpoint, error) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || strings.ContainsAny(text, "?#") {
		return Endpoint{}, ErrURL
	}
	secure, known := schemeUsesTLS[u.Scheme]
	port, err := strconv.ParseUint(cmp.Or(u.Port(), "6379"), 10, 16)
	if !known || err != nil {
		return Endpoint{}, ErrURL
	}
	e := Endpoint{Address: net.JoinHostPort(u.Hostname(), strconv.FormatUint(port, 10)), user: u.User.Username()}
	if path := strings.TrimPrefix(u.Path, "/"); path != "" {
		n, err := strconv.ParseUint(path, 10, 31)
		if err != nil {
			return Endpoint{}, ErrURL
		}
		e.Database = new(int(n))
	}
	inURL, hasColon := u.User.Password()
	if e.password = cmp.Or(inURL, password); e.password == "" && !hasColon {
		e.user, e.password = "", e.user // As redis-cli reads it.
	}
	switch {
	case secure:
		e.tls = cmp.Or(config, &tls.Config{MinVersion: tls.VersionTLS12}).Clone()
		e.tls.ServerName = cmp.Or(e.tls.ServerName, u.Hostname())
	case config != nil:
		return Endpoint{}, errors.New("TLS settings need a rediss:// URL")
	}
	return e, nil
}

// Connect returns a client that sends each command to the node of its key.
func (e Endpoint) Connect(database int) (rueidis.Client, error) {
	return e.connect(rueidis.ClientOption{InitAddress: []string{e.Address}, SelectDB: database})
}

// ConnectNode returns a client for one node of the endpoint's cluster.
func (e Endpoint) ConnectNode(address string, database int) (rueidis.Client, error) {
	return e.connect(rueidis.ClientOption{InitAddress: []string{address}, SelectDB: database, ForceSingleClient: true})
}

func (e Endpoint) connect(option rueidis.ClientOption) (rueidis.Client, error) {
	option.Username, option.Password, option.TLSConfig = e.user, e.password, e.tls
	option.DisableCache, option.ConnWriteTimeout = true, replyTimeout
	option.DisableRetry = true // It would wait for ever for a server that has gone.
	client, err := rueidis.NewClient(option)
	if err == nil {
		return client, nil
	}
	if refusal, ok := errors.AsType[*rueidis.RedisError](err); ok {
		// A server may quote the command that it refused, so its words are not passed on.
		switch text := refusal.Error(); {
		case strings.Contains(text, "DB index"), strings.Contains(text, "SELECT is not allowed"):
			err = ErrNoDatabase
		case strings.HasPrefix(text, "NOAUTH"):
			err = errors.New("the server needs a password")
		case strings.HasPrefix(text, "WRONGPASS"), e.password != "" && strings.Contains(text, e.password[:min(len(e.password), 16)]):
			err = errors.New("the server refused the user or the password")
		}
	} else if e.tls == nil && (errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)) {
		err = fmt.Errorf("%w; if the server uses TLS, write rediss://", err)
	}
	return nil, fmt.Errorf("connecting to database %d of %s: %w", option.SelectDB, option.InitAddress[0], err)
}
