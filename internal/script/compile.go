package script

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

const (
	chunkName = "user_script"
	// maxSource bounds the syntax tree, which is built before any other limit applies.
	maxSource = 1 << 20
)

// A Script is a compiled script. It never changes, so runners may share it.
type Script struct {
	// SHA is the SHA-1 of the source, in lower-case hex.
	SHA string
	// NoWrites is set by the flag no-writes in the script's shebang.
	NoWrites bool

	main        *lua.FunctionProto
	setsGlobals bool // it has an assignment to a global, which must fail
	size        int  // bytes held, roughly
}

func compile(sha string, source []byte) (*Script, error) {
	script := &Script{SHA: sha, size: len(source)}
	body, err := script.readShebang(source)
	if err != nil {
		return nil, err
	}
	if script.main, err = compileChunk(body); err != nil {
		return nil, fmt.Errorf("ERR Error compiling script (new function): %s:%w", chunkName, err)
	}
	script.adopt(script.main)
	return script, nil
}

// readShebang returns what follows the shebang, with its line numbers unchanged.
func (s *Script) readShebang(source []byte) ([]byte, error) {
	if !bytes.HasPrefix(source, []byte("#!")) {
		return source, nil
	}
	end := bytes.IndexByte(source[:min(len(source), maxSource)], '\n')
	if end < 0 {
		return nil, errors.New("ERR Invalid script shebang")
	}
	words := strings.Fields(string(source[:end]))
	if words[0] != "#!lua" {
		return nil, errors.New("ERR Unexpected engine in script shebang: " + words[0])
	}
	for _, word := range words[1:] {
		flags, ok := strings.CutPrefix(word, "flags=")
		if !ok {
			return nil, errors.New("ERR Unknown lua shebang option: " + word)
		}
		if flags == "" {
			continue
		}
		for flag := range strings.SplitSeq(flags, ",") {
			switch flag {
			case "no-writes":
				s.NoWrites = true
			case "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys":
			default:
				return nil, errors.New("ERR Unexpected flag in script shebang: " + flag)
			}
		}
	}
	return source[end:], nil
}

// A syntaxError is a reason not to compile a script.
type syntaxError struct {
	line    int
	message string
}

func (e syntaxError) Error() string { return fmt.Sprintf("%d: %s", e.line, e.message) }

func compileChunk(source []byte) (main *lua.FunctionProto, err error) {
	if len(source) > maxSource {
		return nil, syntaxError{1, fmt.Sprintf("script is longer than %d bytes", maxSource)}
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case syntaxError:
			err = cause
		default: // gopher-lua panics on some programs that its grammar lets through.
			err = syntaxError{1, fmt.Sprint(cause)}
		}
	}()
	chunk, err := parse.Parse(bytes.NewReader(source), chunkName)
	if cause, ok := errors.AsType[*parse.Error](err); ok {
		line, near := cause.Pos.Line, cause.Token
		if line == parse.EOF {
			line, near = 1+bytes.Count(source, []byte("\n")), "<eof>"
		}
		return nil, syntaxError{line, fmt.Sprintf("%s near '%.80s'", cause.Message, near)}
	} else if err != nil {
		return nil, syntaxError{1, err.Error()}
	}
	rewrite(chunk)
	main, err = lua.Compile(chunk, chunkName)
	if cause, ok := errors.AsType[*lua.CompileError](err); ok {
		return nil, syntaxError{cause.Line, cause.Message}
	}
	main.IsVarArg &^= lua.VarArgNeedsArg // Or each run would build a table that it cannot name.
	return main, err
}

// adopt takes stock of a function and those inside it, and frees the many
// kilobytes of spare capacity that the compiler leaves in each.
func (s *Script) adopt(f *lua.FunctionProto) {
	const functionBytes, instructionBytes, opcodeShift = 1 << 10, 48, 26
	f.Code, f.Constants = slices.Clone(f.Code), slices.Clone(f.Constants)
	f.DbgSourcePositions = slices.Clone(f.DbgSourcePositions)
	f.DbgCalls, f.DbgLocals = nil, nil
	s.size += functionBytes + instructionBytes*len(f.Code)
	for _, instruction := range f.Code {
		s.setsGlobals = s.setsGlobals || int(instruction>>opcodeShift) == lua.OP_SETGLOBAL
	}
	for _, inner := range f.FunctionPrototypes {
		s.adopt(inner)
	}
}
