package migrate

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/internal/glob"
	"github.com/rollcall/rollcall/internal/redisnet"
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
func (o *Options) onlyPair(e redisnet.Endpoint) (_ pair, only bool, err error) {
	here, there := cmp.Or(o.Database, e.Database), cmp.Or(e.Database, o.Database)
	switch {
	case here == nil:
		return pair{}, false, nil
	case *here < 0 || *here >= store.Databases:
		return pair{}, false, fmt.Errorf("there is no database %d here: choose one from 0 to %d", *here, store.Databases-1)
	}
	return pair{store.Database(*here), *there}, true, nil
}
