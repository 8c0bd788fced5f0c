package script

import (
	"container/list"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"strings"
	"sync"
)

const (
	maxUnpinned   = 500 // as in Redis
	maxCacheBytes = 128 << 20
)

var errCacheFull = errors.New("OOM the script cache is full: SCRIPT FLUSH empties it")

// A Cache holds compiled scripts by their SHA-1. It is safe for concurrent use.
type Cache struct {
	maxBytes int
	// compiling admits one script at a time, since a syntax tree can take 200 times its source.
	compiling sync.Mutex

	mu          sync.Mutex // guards the rest
	entries     map[string]*entry
	unpinned    list.List // of SHAs, the least recently used first
	bytes       int
	pinnedBytes int
}

type entry struct {
	script *Script
	use    *list.Element // nil once pinned
}

// NewCache returns an empty cache.
func NewCache() *Cache {
	return &Cache{maxBytes: maxCacheBytes, entries: map[string]*entry{}}
}

// Load returns the script with this source, compiling it if it is new. A pinned
// script stays until Flush; others may be evicted. An error's text is the reply.
func (c *Cache) Load(source []byte, pinned bool) (*Script, error) {
	sha := digest(source)
	script := c.Get(sha)
	if script != nil && !pinned {
		return script, nil
	}
	if script == nil {
		c.compiling.Lock()
		defer c.compiling.Unlock()
		var err error
		if script, err = compile(sha, source); err != nil {
			return nil, err
		}
	}
	return c.add(script, pinned)
}

// Get returns the script with this SHA-1, in either letter case, or nil.
func (c *Cache) Get(sha string) *Script {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[sha]
	if e == nil {
		if e = c.entries[strings.ToLower(sha)]; e == nil {
			return nil
		}
	}
	if e.use != nil {
		c.unpinned.MoveToBack(e.use)
	}
	return e.script
}

// Flush forgets every script. Those already handed out can still run.
func (c *Cache) Flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = map[string]*entry{}
	c.unpinned.Init()
	c.bytes, c.pinnedBytes = 0, 0
}

// Len returns how many scripts the cache holds.
func (c *Cache) Len() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.entries)
}

func (c *Cache) add(script *Script, pinned bool) (*Script, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[script.SHA]
	if e == nil {
		if c.pinnedBytes+script.size > c.maxBytes {
			return nil, errCacheFull
		}
		e = &entry{script: script, use: c.unpinned.PushBack(script.SHA)}
		c.entries[script.SHA] = e
		c.bytes += script.size
	}
	if pinned && e.use != nil {
		c.unpinned.Remove(e.use)
		e.use = nil
		c.pinnedBytes += script.size
	}
	for c.unpinned.Len() > maxUnpinned || c.bytes > c.maxBytes {
		sha := c.unpinned.Remove(c.unpinned.Front()).(string)
		c.bytes -= c.entries[sha].script.size
		delete(c.entries, sha)
	}
	return e.script, nil
}

func digest(data []byte) string {
	sum := sha1.Sum(data)
	return hex.EncodeToString(sum[:])
}
