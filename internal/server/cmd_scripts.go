package server

import (
	"errors"
	"fmt"

	"github.com/rollcall/rollcall/internal/access"
	"github.com/rollcall/rollcall/internal/resp"
	"github.com/rollcall/rollcall/internal/script"
)

func scriptCommands() []command {
	const runs, manages = scripted | noScript, local | noScript
	return []command{
		{"eval", -3, runs | write, noKeys, eval(bySource)},
		{"evalsha", -3, runs | write, noKeys, eval(byDigest)},
		{"eval_ro", -3, runs, noKeys, eval(bySource)},
		{"evalsha_ro", -3, runs, noKeys, eval(byDigest)},
		{"script", -2, parent, noKeys, nil},
		{"script|load", 3, manages, noKeys, scriptLoad},
		{"script|exists", -3, manages, noKeys, scriptExists},
		{"script|flush", -2, manages | write, noKeys, scriptFlush},
		{"script|kill", 2, manages | write | whileBusy, noKeys, scriptKill},
	}
}

func bySource(scripts *script.Cache, source []byte) (*script.Script, error) {
	return loadScript(scripts, source, false)
}

func loadScript(scripts *script.Cache, source []byte, pinned bool) (*script.Script, error) {
	s, err := scripts.Load(source, pinned)
	if err != nil {
		return nil, replyError(err.Error())
	}
	return s, nil
}

func byDigest(scripts *script.Cache, sha []byte) (*script.Script, error) {
	if s := scripts.Get(view(sha)); s != nil {
		return s, nil
	}
	return nil, replyError("NOSCRIPT No matching script. Please use EVAL.")
}

func eval(find func(*script.Cache, []byte) (*script.Script, error)) func(*call) error {
	return func(c *call) error {
		keys, err := parseInt(c.args[2])
		switch rest := c.args[3:]; {
		case err != nil:
			return err
		case keys > int64(len(rest)):
			return replyError("ERR Number of keys can't be greater than number of args")
		case keys < 0:
			return replyError("ERR Number of keys can't be negative")
		default:
			s, err := find(c.client.server.scripts, c.args[1])
			if err != nil {
				return err
			}
			return c.runScript(s, rest[:keys], rest[keys:])
		}
	}
}

func (c *call) runScript(s *script.Script, keys, args [][]byte) error {
	server := c.client.server
	var forbidden commandFlags
	if c.flags&write == 0 || s.NoWrites || c.client.level != access.Write {
		forbidden = write | remembers
	}
	inner := &call{client: c.client, db: c.db, nested: true}
	inner.enter(c.writer)
	var failure error
	err := server.runner.Run(&server.gate.stopScript, s, keys, args, func(args [][]byte, reply *resp.Writer) {
		r := server.commands.resolve(args)
		if err := refusalInScript(r, forbidden); err != nil {
			reply.Error(err.Error())
			return
		}
		if inner.out = reply; failure == nil {
			failure = inner.invoke(r)
		}
		if failure != nil {
			reply.Buf = reply.Buf[:0]
			reply.Error(errorText(failure))
			server.gate.stopScript.Store(true)
		}
	}, c.out)
	switch {
	case failure != nil:
		return abortError{replyError(errorText(failure))}
	case errors.Is(err, script.ErrMemory):
		return abortError{replyError(fmt.Sprintf("OOM Script was stopped and undone at its memory limit of %d MiB", server.ScriptMemory>>20))}
	case err != nil:
		return abortError{"ERR Script killed by user with SCRIPT KILL..."}
	}
	return nil
}

func refusalInScript(r request, forbidden commandFlags) error {
	switch {
	case r.command == nil:
		return replyError("ERR Unknown Redis command called from script")
	case r.err != nil:
		return replyError("ERR Wrong number of args calling Redis command from script")
	case r.flags&noScript != 0:
		return replyError("ERR This Redis command is not allowed from script")
	case r.flags&forbidden != 0:
		return replyError("ERR Write commands are not allowed from read-only scripts.")
	}
	return nil
}

func scriptLoad(c *call) error {
	// A client that may only read must not fill the cache for good.
	s, err := loadScript(c.client.server.scripts, c.args[2], c.client.level == access.Write)
	if err == nil {
		c.out.BulkString(s.SHA)
	}
	return err
}

func scriptExists(c *call) error {
	c.out.Array(len(c.args) - 2)
	for _, sha := range c.args[2:] {
		_ = c.replyFlag(c.client.server.scripts.Get(view(sha)) != nil, nil)
	}
	return nil
}

func scriptFlush(c *call) error {
	if !isFlushMode(c.args[2:]) {
		return replyError("ERR SCRIPT FLUSH only support SYNC|ASYNC option")
	}
	c.client.server.scripts.Flush()
	return c.replyOK(nil)
}

func scriptKill(c *call) error {
	g := &c.client.server.gate
	if !g.scriptRunning.Load() || c.nested {
		return replyError("NOTBUSY No scripts in execution right now.")
	}
	g.stopScript.Store(true)
	return c.replyOK(nil)
}
