package cluster

import (
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/internal/redisnet"
	"github.com/rollcall/rollcall/internal/store"
)

var (
	//go:embed log.lua
	logSource string
	logScript = redisnet.NewScript(logSource)

	// errMoved reports a compare-and-set that failed.
	errMoved  = fmt.Errorf("%w in time, because it failed over or this process was paused: try again", redisnet.ErrUnreachable)
	errReaped = errors.New("this process was out of touch for so long that the store dropped its unfinished work: try again")
)

// A token is a random name in 16 characters. That of an entry stands for all of the log up to it.
type token string

const tokenLength = 16

func newToken() token { return token(fmt.Sprintf("%0*x", tokenLength, rand.Uint64())) }

// A position is a place in the log: after that many entries, the last of which has the token.
type position struct {
	entries uint64
	token   token
}

// A manifest is what a fold leaves. The zero value is an empty store.
type manifest struct {
	name  string // of the fold's run
	folds uint64
	base  uint64 // how many entries it covers
	root  blobID
	summary
}

func (m *manifest) encode() []byte {
	data := store.AppendNumbers(m.root.appendTo(nil), m.folds, m.base, m.version, uint64(m.soonest))
	for _, count := range m.counts {
		data = store.AppendNumbers(data, uint64(count.Keys), uint64(count.Expiring))
	}
	return sealed(data)
}

func decodeManifest(name string, data []byte) (manifest, error) {
	if name == "" {
		return manifest{}, nil
	}
	data, intact := unsealed(data)
	d := &store.Decoder{Rest: data}
	m := manifest{name: name, root: decodeBlobID(d), folds: d.Number(), base: d.Number()}
	m.version, m.soonest = d.Number(), int64(d.Number())
	for i := range m.counts {
		m.counts[i] = store.KeyCount{Keys: int64(d.Number()), Expiring: int64(d.Number())}
	}
	if !intact {
		d.Fail()
	}
	return m, d.Err
}

// log calls the verbs of log.lua for one process.
type log struct {
	router *redisnet.Router
	key    string
	me     token
}

func number(n uint64) string { return strconv.FormatUint(n, 10) }

func flag(b bool) string { return number(uint64(oneIf(b))) }

// Whether a verb returns only once the replicas have its effect.
const hinted, replicated = false, true

func (l log) call(replicate bool, verb string, args ...string) (redisnet.Reply, error) {
	do := l.router.Do
	if replicate {
		do = l.router.DoReplicated
	}
	replies, err := do(logScript.On(l.key, append([]string{verb, string(l.me)}, args...)...))
	switch {
	case err != nil && strings.Contains(err.Error(), "NODATABASE"):
		return redisnet.Reply{}, fmt.Errorf("%w in the store, which has no key %s", store.ErrNoDatabase, l.key)
	case err != nil && strings.Contains(err.Error(), "NEWERFORMAT"):
		return redisnet.Reply{}, fmt.Errorf("the store was %w: upgrade this one", store.ErrNewerFormat)
	case err != nil:
		return redisnet.Reply{}, err
	}
	switch redisnet.Text(replies[0]) {
	case "moved":
		err = errMoved
	case "reaped":
		err = errReaped
	}
	return replies[0], err
}

// do is call for a verb that only succeeds or fails.
func (l log) do(replicate bool, verb string, args ...string) error {
	_, err := l.call(replicate, verb, args...)
	return err
}

// news is what the log has after some position.
type news struct {
	database string // random, so that one made in its place is another
	after    uint64 // the position asked for, or else the base
	entries  [][]byte
	last     token

	manifestName string
	manifest     []byte // empty if the caller has it

	locked bool
	chores
}

// chores is work that any process may do.
type chores struct{ abandonedRuns, garbage bool }

func (l log) follow(after uint64, manifestName string, oldestFold uint64, lock bool) (news, error) {
	reply, err := l.call(hinted, "follow", number(after), manifestName, number(oldestFold), flag(lock))
	text := func(i int) string { return redisnet.Text(redisnet.Element(reply, i)) }
	integer := func(i int) uint64 { return uint64(redisnet.Number(redisnet.Element(reply, i))) }
	n := news{
		database: text(0), after: integer(1), last: token(text(3)),
		manifestName: text(4), manifest: []byte(text(5)),
		locked: integer(6) == 1, chores: chores{integer(7) == 1, integer(8) == 1},
	}
	for _, entry := range redisnet.Elements(redisnet.Element(reply, 2)) {
		n.entries = append(n.entries, redisnet.Bytes(entry))
	}
	return n, err
}

// continues reports whether the news goes on from a position, so that nothing before it was undone.
func (n *news) continues(p position) bool {
	if len(n.entries) == 0 {
		return n.after == p.entries && n.last == p.token
	}
	return n.after == p.entries && strings.HasPrefix(redisnet.Binary(n.entries[0]), string(p.token))
}

// An entry is the ops of the transactions that one process committed together.
type entry struct {
	ops   []op
	bytes int
}

// time is when the entry was written, as the version of its first transaction tells.
func (e entry) time() time.Time { return time.UnixMicro(int64(e.ops[0].n)) }

// adoption hands the log the blobs of a run.
func adoption(blobs blobRange) op {
	return op{code: opAdopt, n: uint64(blobs.first.run), m: uint64(blobs.count)}
}

// entryOf returns the entry whose ops are stored in a parcel.
func entryOf(ops []op, stored parcel, bytes int) entry {
	if stored.pieces.count > 0 {
		ops = append(ops, adoption(stored.pieces))
	}
	return entry{ops, bytes}
}

func (b *blobs) decodeEntry(data []byte) (entry, error) {
	data, intact := unsealed(data[min(tokenLength, len(data)):])
	d := &store.Decoder{Rest: data}
	stored := decodeParcel(d)
	if !intact || d.Err != nil {
		return entry{}, fmt.Errorf("%w: an entry of the log cannot be read", store.ErrCorrupt)
	}
	encoded, err := b.unpack(stored)
	if err != nil {
		return entry{}, err
	}
	ops, err := b.decodeOps(encoded)
	return entryOf(ops, stored, len(encoded)), err
}
