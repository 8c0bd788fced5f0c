package script

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rollcall/rollcall/internal/resp"
)

const (
	testLimit   = 16 << 20
	releaseLock = `if redis.call('get',KEYS[1])==ARGV[1] then return redis.call('del',KEYS[1]) else return 0 end`
)

func load(t testing.TB, source string) *Script {
	t.Helper()
	s, err := NewCache().Load([]byte(source), false)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return s
}

func words(text string) (list [][]byte) {
	for word := range strings.FieldsSeq(text) {
		list = append(list, []byte(word))
	}
	return list
}

// fakeServer holds a lock, echoes commands, and sends any reply that it is given.
func fakeServer(args [][]byte, reply *resp.Writer) {
	switch string(args[0]) {
	case "get":
		reply.BulkString("token")
	case "del", "SETBIT":
		reply.Int(1)
	case "raw":
		reply.Buf = append(reply.Buf, args[1]...)
	case "null":
		reply.Null()
	default:
		reply.Array(len(args) - 1)
		for _, arg := range args[1:] {
			reply.Bulk(arg)
		}
	}
}

func BenchmarkReleaseLock(b *testing.B) {
	r, s, keys, args := NewRunner(1<<30), load(b, releaseLock), words("lock"), words("token")
	var stop atomic.Bool
	var reply resp.Writer
	b.ReportAllocs()
	for b.Loop() {
		reply.Buf = reply.Buf[:0]
		if err := r.Run(&stop, s, keys, args, fakeServer, &reply); err != nil || string(reply.Buf) != ":1\r\n" {
			b.Fatalf("got %q, %v", reply.Buf, err)
		}
	}
}
