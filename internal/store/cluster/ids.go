package cluster

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/maypok86/otter/v2"

	"github.com/rollcall/rollcall/internal/redisnet"
	"github.com/rollcall/rollcall/internal/store"
)

const (
	// idBuckets hold 100 million UUIDs in hashes of under a megabyte.
	idBuckets = 16384
	// bucketsPerPipeline keeps a node busy for some tens of milliseconds.
	bucketsPerPipeline = 4096
	// witnesses are spread over the slots, so that the failover of one node is unlikely to take them all back.
	witnesses = 8
)

// A bucket's field with the empty name, which no id has, is the version that it
// was last written at. Every other holds its version, a colon and the value.
var (
	// writeBucket keeps a folder that was paused from undoing a later fold. An empty value deletes.
	writeBucket = redisnet.NewScript(`
		local version = redis.call('HGET', KEYS[1], '') or '0'
		if tonumber(ARGV[1]) >= tonumber(version) then
			version = ARGV[1]
			for i = 2, #ARGV, 2 do
				if ARGV[i + 1] == '' then
					redis.call('HDEL', KEYS[1], ARGV[i])
				else
					redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 1])
				end
			end
		end
		return redis.call('HSET', KEYS[1], '', version)`)

	// rewindBucket removes what was written after one version and up to another.
	rewindBucket = redisnet.NewScript(`
		local fields = redis.call('HGETALL', KEYS[1])
		for i = 1, #fields, 2 do
			local version = tonumber(string.match(fields[i + 1], '^%d+'))
			if version > tonumber(ARGV[1]) and version <= tonumber(ARGV[2]) then
				redis.call('HDEL', KEYS[1], fields[i])
			end
		end
		return 0`)
)

// idTable holds the folded keys of the unordered space, which lead from an id to its offset.
//
// The log entry that gives an id its offset also has the reverse entry and the
// counter. A fold publishes the id here only once the replicas have that entry.
type idTable struct {
	router *redisnet.Router
	prefix string
	known  *otter.Cache[string, *record]
	// fetched is what the running transaction expected, with the ids that are missing.
	fetched map[string]*record
}

func newIDTable(router *redisnet.Router, prefix, database string, memory int64) *idTable {
	const recordBytes = 160
	return &idTable{
		router: router, prefix: prefix + ":ids:" + database + ":",
		known: newCache[string](memory/16, func(*record) int { return recordBytes }),
	}
}

func (t *idTable) key(bucket uint64) string { return t.prefix + strconv.FormatUint(bucket, 10) }

func bucketOf(id string) uint64 { return xxhash.Sum64String(id) % idBuckets }

func (t *idTable) forget(id string) { t.known.Invalidate(id) }

func (t *idTable) get(id string) (*record, error) {
	if t.fetched[id] == nil {
		if err := t.fetch([]string{id}); err != nil {
			return nil, err
		}
	}
	return t.fetched[id], nil
}

func (t *idTable) fetch(ids []string) error {
	if t.fetched == nil {
		t.fetched = make(map[string]*record, len(ids))
	}
	var unknown []string
	var commands []redisnet.Command
	for _, id := range ids {
		if r, cached := t.known.GetIfPresent(id); cached {
			t.fetched[id] = r
		} else if id == "" {
			t.fetched[id] = missing
		} else {
			unknown, commands = append(unknown, id), append(commands, redisnet.NewCommand("HGET", t.key(bucketOf(id)), id))
		}
	}
	replies, err := t.router.Do(commands...)
	for i, reply := range replies {
		t.fetched[unknown[i]] = missing
		if _, data, found := bytes.Cut(redisnet.Bytes(reply), []byte(":")); found {
			r := &record{Info: store.Info{Kind: store.Bytes, Length: uint64(len(data))}, value: &value{bytes: data}}
			t.fetched[unknown[i]] = r
			t.known.Set(strings.Clone(unknown[i]), r)
		}
	}
	return err
}

// write stores the edits of a fold at a version.
func (t *idTable) write(version uint64, edits []edit) error {
	if len(edits) == 0 {
		return nil
	}
	if _, err := t.router.DoReplicated(t.witnessCommands("SET", number(version))...); err != nil {
		return err
	}
	buckets := make(map[uint64][]string)
	for _, e := range edits {
		id, value := e.path.key().Name, ""
		if e.record.exists() {
			value = number(e.record.Version) + ":" + string(e.record.value.bytes)
		}
		bucket := bucketOf(id)
		if buckets[bucket] == nil {
			buckets[bucket] = []string{number(version)}
		}
		buckets[bucket] = append(buckets[bucket], id, value)
	}
	commands := make([]redisnet.Command, 0, len(buckets))
	for bucket, args := range buckets {
		commands = append(commands, writeBucket.On(t.key(bucket), args...))
	}
	return t.replicate(commands)
}

func (t *idTable) replicate(commands []redisnet.Command) error {
	for batch := range slices.Chunk(commands, bucketsPerPipeline) {
		if _, err := t.router.DoReplicated(batch...); err != nil {
			return err
		}
	}
	return nil
}

func (t *idTable) witnessCommands(name string, args ...string) (commands []redisnet.Command) {
	for i := range uint64(witnesses) {
		commands = append(commands, redisnet.NewCommand(name, t.prefix+"version:"+number(i), args...))
	}
	return commands
}

// newest returns the version of the last fold that began to write ids.
func (t *idTable) newest() (version uint64, err error) {
	replies, err := t.router.Do(t.witnessCommands("GET")...)
	for _, reply := range replies {
		version = max(version, uint64(redisnet.Number(reply)))
	}
	return version, err
}

// rewind removes the ids of transactions that the log has lost, whose offsets it is about to give out again.
func (t *idTable) rewind(kept, newest uint64) error {
	commands := make([]redisnet.Command, idBuckets)
	for bucket := range commands {
		commands[bucket] = rewindBucket.On(t.key(uint64(bucket)), number(kept), number(newest))
	}
	if err := t.replicate(commands); err != nil {
		return err
	}
	return t.replicate(t.witnessCommands("SET", number(kept)))
}
