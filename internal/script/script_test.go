package script

import (
	"strconv"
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

var testKeys, testArgs = words("first second"), words("token 10")

// evaluate is EVAL, with the reply spelled on one line.
func evaluate(t *testing.T, r *Runner, source string, protocol int, call Caller) string {
	t.Helper()
	reply := resp.Writer{Protocol: protocol}
	if s, err := NewCache().Load([]byte(source), false); err != nil {
		reply.Error(err.Error())
	} else if err := r.Run(new(atomic.Bool), s, testKeys, testArgs, call, &reply); err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return spell(t, reply.Buf)
}

func spell(t *testing.T, reply []byte) string {
	t.Helper()
	value, consumed, err := resp.ReadValue(reply)
	if err != nil || consumed != len(reply) {
		t.Fatalf("%.200q is not one reply: %v", reply, err)
	}
	return value.String()
}

// fakeServer holds a lock, echoes, and refuses other commands.
func fakeServer(args [][]byte, reply *resp.Writer) {
	switch string(args[0]) {
	case "get":
		reply.BulkString("token")
	case "del", "SETBIT":
		reply.Int(1)
	case "echo":
		reply.Bulk(args[1])
	default:
		reply.Error("WRONGTYPE not that")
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

func BenchmarkSetBitLoop(b *testing.B) {
	r, s := NewRunner(1<<30), load(b, `for i=1,ARGV[1] do redis.call('SETBIT',KEYS[1],i,1) end`)
	b.ReportAllocs()
	b.ResetTimer()
	if err := r.Run(new(atomic.Bool), s, testKeys, words(strconv.Itoa(b.N)), fakeServer, new(resp.Writer)); err != nil {
		b.Fatal(err)
	}
}
