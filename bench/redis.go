package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rollcall/rollcall/internal/redisproc"
	"github.com/rollcall/rollcall/internal/workload"
)

// redisTimeout is far above the slowest command, a SAVE at full scale.
const redisTimeout = 30 * time.Minute

// A redisServer is a running Redis, or Kvrocks, with a client.
type redisServer struct {
	program redisproc.Program
	process *redisproc.Server
	client  *redis.Client
}

func startRedis(ctx context.Context, opts redisproc.Options) (*redisServer, error) {
	process, err := redisproc.Start(ctx, opts)
	if err != nil {
		return nil, err
	}
	return &redisServer{program: opts.Program, process: process, client: newRedisClient(process.Addr())}, nil
}

// server is valid until a restart.
func (r *redisServer) server() server {
	return server{r.program.String(), r.process.Addr(), r.process.Process(), r.client}
}

func newRedisClient(addr string) *redis.Client {
	return redis.NewClient(&redis.Options{
		Addr:         addr,
		MaxRetries:   -1, // none
		ReadTimeout:  redisTimeout,
		WriteTimeout: redisTimeout,
		PoolSize:     writers + 1, // and a reader
	})
}

// restart kills the server if it is running, and waits until it has loaded what it saved.
func (r *redisServer) restart(ctx context.Context) error {
	stale := r.client
	r.client = newRedisClient(r.process.Addr())
	return errors.Join(stale.Close(), r.process.Restart(ctx))
}

func (r *redisServer) close() error {
	return errors.Join(r.client.Close(), r.process.Close())
}

func dayKey(day int) string {
	return event + ":" + date(day).String()
}

// load stores the population with one SET for each bitmap.
func (r *redisServer) load(ctx context.Context, p workload.Population) error {
	words := p.Segment(segment, segmentShare, nil)
	value := appendRedisBitmap(nil, words)
	if err := r.client.Set(ctx, segment, value, 0).Err(); err != nil {
		return err
	}
	for day := range p.Days {
		words = p.Day(day, words)
		value = appendRedisBitmap(value[:0], words)
		if err := r.client.Set(ctx, dayKey(day), value, 0).Err(); err != nil {
			return err
		}
	}
	return nil
}

// appendRedisBitmap appends the string that a SETBIT for each user would make:
// bits are numbered from the high end of a byte, and the last byte is not zero.
func appendRedisBitmap(dst []byte, words []uint64) []byte {
	start := len(dst)
	for _, word := range words {
		dst = binary.BigEndian.AppendUint64(dst, bits.Reverse64(word))
	}
	return dst[:start+len(bytes.TrimRight(dst[start:], "\x00"))]
}

func (r *redisServer) dropDay(ctx context.Context, day int) error {
	return r.client.Del(ctx, dayKey(day)).Err()
}

// redisMemory is what a server reports of its memory, in bytes.
type redisMemory struct {
	used, resident int64
}

func (r *redisServer) memory(ctx context.Context) (redisMemory, error) {
	time.Sleep(200 * time.Millisecond) // Redis samples its resident size every 100 ms
	info := r.client.InfoMap(ctx, "memory")
	if err := info.Err(); err != nil {
		return redisMemory{}, err
	}
	used, usedErr := strconv.ParseInt(info.Item("Memory", "used_memory"), 10, 64)
	resident, residentErr := strconv.ParseInt(info.Item("Memory", "used_memory_rss"), 10, 64)
	if err := errors.Join(usedErr, residentErr); err != nil {
		return redisMemory{}, fmt.Errorf("INFO memory: %w", err)
	}
	return redisMemory{used: used, resident: resident}, nil
}
