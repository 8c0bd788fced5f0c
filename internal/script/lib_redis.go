package script

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

var redisLibrary = library{
	"call":               redisCall,
	"pcall":              redisProtectedCall,
	"error_reply":        errorReply,
	"status_reply":       statusReply,
	"sha1hex":            sha1Hex,
	"log":                discardLog,
	"setresp":            setProtocol,
	"set_repl":           setReplication,
	"replicate_commands": func(f frame) int { return f.returns(lua.LTrue) },
}

var redisConstants = constants{
	"LOG_DEBUG":         lua.LNumber(0),
	"LOG_VERBOSE":       lua.LNumber(1),
	"LOG_NOTICE":        lua.LNumber(2),
	"LOG_WARNING":       lua.LNumber(3),
	"REPL_NONE":         lua.LNumber(0),
	"REPL_AOF":          lua.LNumber(1),
	"REPL_SLAVE":        lua.LNumber(2),
	"REPL_REPLICA":      lua.LNumber(2),
	"REPL_ALL":          lua.LNumber(3),
	"REDIS_VERSION":     lua.LString(RedisVersion),
	"REDIS_VERSION_NUM": lua.LNumber(0x08_08_00),
}

// RedisVersion is the release of Redis that scripts are told they run on.
const RedisVersion = "8.8.0"

const wrongArguments = "ERR wrong number or type of arguments"

func (s *sandbox) errorTable(text string) *lua.LTable { return s.record("err", lua.LString(text)) }

// refuse raises an error as a failed command would.
func (f frame) refuse(reason string) { raise(f.LState, f.runner.sandbox.errorTable("ERR "+reason)) }

func redisCall(f frame) int {
	result, ok := f.command()
	if !ok {
		raise(f.LState, result)
	}
	f.Push(result)
	return 1
}

func redisProtectedCall(f frame) int {
	result, _ := f.command()
	return f.returns(result)
}

func errorReply(f frame) int {
	given, ok := f.Get(1).(lua.LString)
	if !ok || f.GetTop() != 1 {
		given = wrongArguments
	}
	text := strings.TrimPrefix(string(given), "-")
	code, message, hasCode := strings.Cut(text, " ")
	if !hasCode {
		code, message = "ERR", text
	}
	f.runner.budget.reserve(len(text))
	return f.returns(f.runner.sandbox.errorTable(code + " " + strings.Trim(message, "\r\n")))
}

func statusReply(f frame) int {
	if f.Get(1).Type() != lua.LTString || f.GetTop() != 1 {
		return f.returns(f.runner.sandbox.errorTable(wrongArguments))
	}
	return f.returns(f.runner.sandbox.record("ok", f.Get(1)))
}

func sha1Hex(f frame) int {
	if f.GetTop() != 1 {
		f.refuse("wrong number of arguments")
	}
	text, _ := toString(f.Get(1))
	f.runner.budget.reserve(len(text))
	return f.returnText(digest([]byte(text)))
}

func discardLog(f frame) int {
	switch level, ok := toNumber(f.Get(1)); {
	case f.GetTop() < 2:
		f.refuse("redis.log() requires two arguments or more.")
	case !ok:
		f.refuse("First argument must be a number (log level).")
	case level < 0 || level > 3:
		f.refuse("Invalid log level.")
	}
	return 0
}

func setProtocol(f frame) int {
	if f.GetTop() != 1 {
		f.refuse("redis.setresp() requires one argument.")
	}
	version, _ := toNumber(f.Get(1))
	if version != 2 && version != 3 {
		f.refuse("RESP version must be 2 or 3.")
	}
	f.runner.link.reply.Protocol = int(version)
	return 0
}

// setReplication only checks its argument: every write is logged.
func setReplication(f frame) int {
	if f.GetTop() != 1 {
		f.refuse("redis.set_repl() requires one argument.")
	}
	if flags, _ := toNumber(f.Get(1)); flags < 0 || flags > 3 {
		f.refuse("Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.")
	}
	return 0
}
