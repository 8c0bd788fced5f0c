package server_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/server"
)

var passwords = access.Policy{Password: "full", ReadPassword: "read"}

func TestAuthentication(t *testing.T) {
	s := start(t, server.Options{Access: passwords})
	c := s.dial()
	c.send("GET k", "PING", "MULTI", "HELLO 3", "AUTH wrong", `AUTH ""`, "AUTH other full", "HELLO 3 AUTH default wrong", "INFO")
	c.expect("-NOAUTH …", "-NOAUTH …", "-NOAUTH …", "-NOAUTH HELLO …", "-WRONGPASS …", "-WRONGPASS …", "-WRONGPASS …", "-WRONGPASS …", "-NOAUTH …")
	c.send("AUTH full", "MSET a 1 b 2 c 3 d 4 e 5 f 6", "AUTH wrong", "SET k 1", "AUTH read", "SET k 2", "GET k", "RESET", "GET k")
	c.expect("OK", "OK", "-WRONGPASS …", "OK", "OK", "-NOPERM …", `"1"`, "RESET", "-NOAUTH …")
	c.send("HELLO 3 AUTH default full", "DEL k")
	c.expect(`{"server" …`, "1")

	c = s.dial()
	c.write([]byte("*2\r\n$4\r\nAUTH\r\n$1000000\r\n"))
	c.expect("-ERR Protocol error: unauthenticated bulk length")
	c.expectEnd()
}

func TestClientMustAuthenticateInTime(t *testing.T) {
	start(t, server.Options{Access: passwords, StallTimeout: 20 * time.Millisecond}).dial().expectEnd()
}

func TestReadOnlyClientChangesNothing(t *testing.T) {
	s := start(t, server.Options{Access: passwords})
	owner, c := s.dial(), s.dial()
	owner.run("AUTH full", "SET text 1 EXAT 4102444800", "RPUSH list 1 1", "PFADD uv a", "RC.TRACK login 2019-01-01 1", "SCRIPT LOAD 'return 1'")
	owner.indexLogins()
	c.run("AUTH read")
	before := s.db.Keyspace().Store.Latest()

	// Every command is tried with arguments that suit some command, by each route.
	for _, name := range texts(c.do("COMMAND LIST")) {
		if slices.Contains([]string{"quit", "reset", "multi", "select", "watch"}, name) {
			continue
		}
		for _, args := range []string{
			"", "text", "list", "uv", "text 1", "list 1", "uv b", "text new", "text 1 1", "list 0 1", "list new 1", "text SET u8 0 1", "text PERSIST",
			"NOT new text", "1 list LEFT", "1 1 list LEFT", "list BEFORE 1 1", "list new LEFT LEFT", "list new LEFT LEFT 1",
			"login 2019-01-01 1 ada", "login[..] bob", "new login[..]",
		} {
			command := append(strings.Split(name, "|"), words(args)...)
			c.write(encode(command, words("MULTI"), command, words("EXEC"),
				append(words("EVAL 'return redis.call(unpack(ARGV))' 0"), command...),
				append(words("EVAL_RO 'return redis.call(unpack(ARGV))' 0"), command...)))
			for range 6 {
				c.read()
			}
			if s.db.Keyspace().Store.Latest() != before {
				t.Fatalf("%q wrote", command)
			}
		}
	}
	c.send("SCRIPT EXISTS e0e1f9fabfc9d4800c877a703b823ac0578ff8db", "SCRIPT KILL", "PFCOUNT uv", "RC.COUNT login[..]", `EVAL_RO "return redis.call('GET', 'text')" 0`)
	c.expect("[1]", "-NOPERM …", "1", "1", `"1"`)
}

func TestTLS(t *testing.T) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	certificate, err := x509.ParseCertificate(signed)
	must(t, err)
	trust := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "127.0.0.1"}
	trust.RootCAs.AddCert(certificate)
	s := start(t, server.Options{Access: access.Policy{TLS: &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: private}}}}})

	plain := s.dial()
	plain.send("SET plain 1")
	plain.drain()

	c, w := s.dial(), s.dial()
	c.Conn, w.Conn = tls.Client(c.Conn, trust), tls.Client(w.Conn, trust)
	c.want("EXISTS plain", "0")
	// Waits and stalls interrupt the connection's reads, which TLS must survive.
	w.send("BLPOP q 0.001", "BLPOP q 0", "PING")
	w.expect("nil")
	c.await("blocked_clients", 1)
	c.run("RPUSH q a")
	w.expect(`["q" "a"]`, "PONG")
	echoWithoutReading(c, 20<<20)
}
