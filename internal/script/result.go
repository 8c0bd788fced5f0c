package script

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/rollcall/rollcall/internal/resp"
)

// maxNesting is how deep tables may be when encoded or decoded, as in cjson.
const maxNesting = 1000

var lineBreaks = strings.NewReplacer("\r", " ", "\n", " ")

// An encoder writes a script's result as a reply. It runs no metamethods.
type encoder struct {
	out            *resp.Writer
	budget         *budget
	scriptProtocol int // from redis.setresp
}

func (e encoder) write(value lua.LValue, depth int) {
	e.budget.step()
	switch v := value.(type) {
	case lua.LString:
		e.out.BulkString(e.reserved(v))
	case lua.LNumber:
		e.out.Int(truncate(float64(v)))
	case lua.LBool:
		switch {
		case e.scriptProtocol == 3:
			e.out.Bool(bool(v))
		case bool(v):
			e.out.Int(1)
		default:
			e.out.Null()
		}
	case *lua.LTable:
		if depth == maxNesting {
			panic(abort{ErrMemory}) // Most likely a cycle, whose reply has no end.
		}
		if !e.writeScalar(v) {
			e.writeCollection(v, depth+1)
		}
	default:
		e.out.Null()
	}
}

// reserved returns s once there is memory to write it.
func (e encoder) reserved(s lua.LString) string {
	if len(s) > cap(e.out.Buf)-len(e.out.Buf) {
		e.budget.reserve(len(e.out.Buf) + len(s))
	}
	return string(s)
}

// writeScalar writes a table that stands for one value, such as {ok = "PONG"}.
func (e encoder) writeScalar(t *lua.LTable) bool {
	if text, ok := t.RawGetString("err").(lua.LString); ok {
		e.out.Error(strings.TrimRight(e.reserved(text), "\r\n"))
		return true
	}
	if text, ok := t.RawGetString("ok").(lua.LString); ok {
		e.out.Simple(e.reserved(text))
		return true
	}
	if n, ok := t.RawGetString("double").(lua.LNumber); ok {
		e.out.Double(float64(n))
		return true
	}
	if digits, ok := t.RawGetString("big_number").(lua.LString); ok {
		e.out.BigNumber(lineBreaks.Replace(e.reserved(digits)))
		return true
	}
	if verbatim, ok := t.RawGetString("verbatim_string").(*lua.LTable); ok {
		format, hasFormat := verbatim.RawGetString("format").(lua.LString)
		if text, ok := verbatim.RawGetString("string").(lua.LString); ok && hasFormat {
			e.out.Verbatim(string(format), e.reserved(text))
			return true
		}
	}
	return false
}

func (e encoder) writeCollection(t *lua.LTable, depth int) {
	if fields, ok := t.RawGetString("map").(*lua.LTable); ok {
		count, _ := e.budget.shape(fields)
		e.out.Map(count)
		for key, value := range entries(fields) {
			e.write(key, depth)
			e.write(value, depth)
		}
		return
	}
	if members, ok := t.RawGetString("set").(*lua.LTable); ok {
		count, _ := e.budget.shape(members)
		e.out.Set(count)
		for member := range entries(members) {
			e.write(member, depth)
		}
		return
	}
	n := 0
	for item(t, n+1) != lua.LNil {
		n++
	}
	e.out.Array(n)
	for i := range n {
		e.write(item(t, i+1), depth)
	}
}
