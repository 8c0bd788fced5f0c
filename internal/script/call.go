package script

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/rollcall/rollcall/internal/resp"
)

const (
	// maxIdleBuffer is the largest buffer that is kept from one run to the next.
	maxIdleBuffer = 64 << 10
	// lineBytes is about what each line of a reply takes once decoded.
	lineBytes = 64
)

// A link carries a script's commands to its Caller, in buffers that it reuses.
type link struct {
	caller  Caller
	calling bool
	args    [][]byte
	text    []byte // what args point into
	reply   resp.Writer
}

func (l *link) begin(caller Caller) { l.caller, l.reply.Protocol = caller, 2 }

func (l *link) end() {
	l.caller, l.calling = nil, false
	if cap(l.text)+cap(l.reply.Buf)+cap(l.args) > maxIdleBuffer {
		*l = link{}
	}
}

// setArguments spells a frame's arguments as a command, if they are all strings and numbers.
func (l *link) setArguments(f frame) bool {
	args, text := l.args[:0], l.text[:0]
	for i := range f.GetTop() {
		start := len(text)
		switch v := f.Get(i + 1).(type) {
		case lua.LString:
			if len(v) > cap(text)-len(text) {
				f.runner.budget.reserve(len(text) + len(v))
				text = slices.Grow(text, len(v))
			}
			text = append(text, v...)
		case lua.LNumber:
			text = appendArgument(text, float64(v))
		default:
			return false
		}
		args = append(args, text[start:len(text):len(text)])
	}
	l.args, l.text = args, text
	return true
}

// appendArgument spells a number in full, where tostring would round it.
func appendArgument(text []byte, n float64) []byte {
	if n == math.Trunc(n) && math.Abs(n) <= 1<<62 {
		return strconv.AppendInt(text, int64(n), 10)
	}
	double := resp.Writer{Protocol: 3}
	double.Double(n)
	return append(text, lineBody(double.Buf)...)
}

// lineBody strips a one-line reply of its kind and its line break.
func lineBody(reply []byte) []byte { return reply[1 : len(reply)-len("\r\n")] }

// command runs the frame's arguments as a command. If not ok, result is an error table.
func (f frame) command() (result lua.LValue, ok bool) {
	l, budget, sandbox := &f.runner.link, f.runner.budget, f.runner.sandbox
	if f.GetTop() == 0 {
		return sandbox.errorTable("ERR Please specify at least one argument for this redis lib call"), false
	}
	if !l.setArguments(f) {
		return sandbox.errorTable("ERR Lua redis lib command arguments must be strings or integers"), false
	}
	budget.checkStop()
	l.reply.Buf, l.calling = l.reply.Buf[:0], true
	l.caller(l.args, &l.reply)
	l.calling = false
	budget.poll() // One command can take any amount of time and memory.

	reply := l.reply.Buf
	if len(reply) > len(":\r\n") && resp.Kind(reply[0]) == resp.KindInt {
		if n, ok := resp.ParseInt(lineBody(reply)); ok {
			return integerValue(n), true
		}
	}
	budget.reserve(len(reply))
	if len(reply) > measureBytes && resp.Kind(reply[0]) != resp.KindBulk {
		budget.reserve(lineBytes * bytes.Count(reply, []byte("\n")))
	}
	value, consumed, err := resp.ReadValue(reply)
	if err != nil || consumed == 0 {
		return sandbox.errorTable("ERR the command gave no reply that a script can read"), false
	}
	return f.runner.decode(&value), value.Kind != resp.KindError && value.Kind != resp.KindBulkError
}

// decode converts a command's reply to Lua.
func (r *Runner) decode(v *resp.Value) lua.LValue {
	r.budget.step()
	s := r.sandbox
	switch {
	case v.Kind == resp.KindNull:
		return lua.LNil
	case v.Null:
		return lua.LFalse
	}
	switch v.Kind {
	case resp.KindBulk:
		return lua.LString(v.Text)
	case resp.KindInt:
		return integerValue(v.Int)
	case resp.KindBool:
		return lua.LBool(v.Int != 0)
	case resp.KindSimple:
		return s.record("ok", lua.LString(v.Text))
	case resp.KindError, resp.KindBulkError:
		t := s.errorTable(v.Text)
		t.RawSetString("ignore_error_stats_update", lua.LTrue)
		return t
	case resp.KindDouble:
		return s.record("double", lua.LNumber(v.Float))
	case resp.KindBigNumber:
		return s.record("big_number", lua.LString(v.Text))
	case resp.KindVerbatim:
		t := s.record("string", lua.LString(v.Text))
		t.RawSetString("format", lua.LString(v.Format))
		return s.record("verbatim_string", t)
	case resp.KindMap:
		t := s.newTable(0, len(v.Elements)/2)
		for pair := range slices.Chunk(v.Elements, 2) {
			t.RawSet(r.decode(&pair[0]), r.decode(&pair[1]))
		}
		return s.record("map", t)
	case resp.KindSet:
		t := s.newTable(0, len(v.Elements))
		for i := range v.Elements {
			t.RawSet(r.decode(&v.Elements[i]), lua.LTrue)
		}
		return s.record("set", t)
	default:
		t := s.newTable(len(v.Elements), 0)
		for i := range v.Elements {
			t.RawSetInt(i+1, r.decode(&v.Elements[i]))
		}
		return t
	}
}
