package server

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// command is one row of the table.
type command struct {
	// name is in lower case. A subcommand's is "parent|child".
	name string
	// arity counts the name too. A negative one is a least number.
	arity int
	flags commandFlags
	keys  keyPositions
	// run is nil for a command that only has subcommands.
	run func(*call) error
}

type commandFlags uint16

const (
	write      commandFlags = 1 << iota
	local                   // touches no key, or runs its own transaction
	scripted                // runs a script
	remembers               // only reads, but may store what it worked out
	blocks                  // may wait for an item
	unqueued                // runs at once inside MULTI
	noScript                // not from a script
	beforeAuth              // needs no password
	whileBusy               // answered while a script holds the server
	parent                  // has subcommands
	plain                   // belongs on the cluster itself, if the store is one
)

// keyPositions says which arguments are keys. A negative last counts from the end.
type keyPositions struct{ first, last, step int }

var (
	noKeys  = keyPositions{}
	oneKey  = keyPositions{1, 1, 1}
	twoKeys = keyPositions{1, 2, 1}
	allKeys = keyPositions{1, -1, 1}
)

type commandTable map[string]*command

func newCommandTable() commandTable {
	table := make(commandTable)
	for _, c := range slices.Concat(
		bitCommands(), hyperLogLogCommands(), keyCommands(), expiryCommands(), transactionCommands(),
		connectionCommands(), clientCommands(), infoCommands(), rollcallCommands(), reportCommands(),
	) {
		table[c.name] = &c
	}
	for _, c := range slices.Concat(stringCommands(), listCommands(), popCommands(), scriptCommands()) {
		c.flags |= plain
		table[c.name] = &c
	}
	return table
}

// request is a command with its arguments, or the reason why there is none to run.
type request struct {
	*command
	args [][]byte
	err  error
}

// maxNameBytes is more than any command's name.
const maxNameBytes = 32

func (t commandTable) find(prefix string, name []byte) *command {
	var buffer [2 * maxNameBytes]byte
	if len(name) > maxNameBytes {
		return nil
	}
	key := append(buffer[:0], prefix...)
	for _, b := range name {
		if b == '|' {
			return nil
		}
		key = append(key, lower(b))
	}
	return t[string(key)]
}

func (t commandTable) resolve(args [][]byte) request {
	r := request{command: t.find("", args[0]), args: args}
	if r.command == nil {
		r.err = unknownCommand(args)
		return r
	}
	if r.flags&parent != 0 && len(args) > 1 {
		child := t.find(r.name+"|", args[1])
		if child == nil {
			r.err = replyError(fmt.Sprintf("ERR unknown subcommand '%s'. Try %s HELP.", clip(args[1], maxQuoted), strings.ToUpper(r.name)))
			return r
		}
		r.command = child
	}
	if len(args) < -r.arity || (r.arity > 0 && len(args) != r.arity) {
		r.err = r.wrongArity()
	}
	return r
}

func (c *command) wrongArity() error {
	return replyError(fmt.Sprintf("ERR wrong number of arguments for '%s' command", c.name))
}

// maxQuoted is how much of a client's text an error repeats.
const maxQuoted = 128

// clip cuts a text as Redis does in its messages: at a length, or at a zero byte.
func clip(text []byte, length int) []byte {
	text, _, _ = bytes.Cut(text[:min(len(text), length)], []byte{0})
	return text
}

func unknownCommand(args [][]byte) error {
	message := fmt.Sprintf("ERR unknown command '%s'", clip(args[0], maxQuoted))
	var quoted []byte
	for i := 1; i < len(args) && len(quoted) < maxQuoted; i++ {
		quoted = fmt.Appendf(quoted, "'%s' ", clip(args[i], maxQuoted-len(quoted)))
	}
	if len(args) > 1 {
		message += ", with args beginning with: " + string(quoted)
	}
	return replyError(message)
}

// keyNames returns the arguments that the table says are keys.
func (r request) keyNames() (names []string) {
	last := r.keys.last
	if last < 0 {
		last += len(r.args)
	}
	for i := r.keys.first; i > 0 && i <= last; i += r.keys.step {
		names = append(names, string(r.args[i]))
	}
	return names
}
