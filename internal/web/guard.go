package web

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/api"
)

var (
	errCrossSite     = api.NewProblem(http.StatusForbidden, "cross_site", "a page from another site may not use this server")
	errNoPassword    = api.NewProblem(http.StatusUnauthorized, "", "this server needs a password: send it as a Bearer token, or with Basic and any user name")
	errWrongPassword = api.NewProblem(http.StatusUnauthorized, "", "the password is wrong")
)

// guard sets the caller's level, or says why the request is refused.
func (s *Server) guard(x *exchange, r *http.Request) *api.Problem {
	x.level = s.Access.Anonymous()
	// Any site can point a name of its own at this machine. With a password, that gains it nothing.
	if x.level != access.None && !s.answersTo(r.Host) {
		return api.NewProblem(http.StatusForbidden, "unknown_host", fmt.Sprintf(
			"without a password, this server answers only to localhost: start it with --password-file, or with --http-host for %.80q", hostName(r.Host)))
	}
	if isCrossSite(r) {
		return errCrossSite
	}
	if x.level != access.None || r.URL.Path == healthPath {
		return nil
	}
	password, given := passwordOf(r)
	if !given {
		return errNoPassword
	}
	if x.level = s.Access.Check([]byte(password)); x.level == access.None {
		return errWrongPassword
	}
	return nil
}

func hostName(host string) string { return (&url.URL{Host: host}).Hostname() }

func (s *Server) answersTo(host string) bool {
	name := strings.TrimSuffix(strings.ToLower(hostName(host)), ".")
	if address, err := netip.ParseAddr(name); err == nil && address.IsLoopback() {
		return true
	}
	return name == "localhost" || strings.HasSuffix(name, ".localhost") ||
		slices.ContainsFunc(s.Hosts, func(allowed string) bool { return strings.EqualFold(hostName(allowed), name) })
}

// isCrossSite is [http.CrossOriginProtection] for every method: even a read that
// the page cannot see costs work, and tells by its time. Only a link to the dashboard passes.
func isCrossSite(r *http.Request) bool {
	switch r.Header.Get("Sec-Fetch-Site") {
	case "same-origin", "none":
		return false
	case "":
		origin := r.Header.Get("Origin")
		if origin == "" {
			return false
		}
		from, err := url.Parse(origin)
		return err != nil || from.Host != r.Host
	}
	return r.Method != http.MethodGet || r.URL.Path != "/" || r.Header.Get("Sec-Fetch-Dest") != "document"
}

func passwordOf(r *http.Request) (password string, given bool) {
	if scheme, token, found := strings.Cut(r.Header.Get("Authorization"), " "); found && strings.EqualFold(scheme, "Bearer") {
		return token, true
	}
	_, password, given = r.BasicAuth()
	return password, given
}
