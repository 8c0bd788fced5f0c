package redisnet

import (
	"crypto/sha1"
	"encoding/hex"

	"github.com/redis/rueidis"
)

// A Command has one key. It must be safe to repeat, since it is sent again whenever its outcome is not known.
type Command struct {
	key    string
	words  []string
	script *Script
}

// NewCommand returns the command "name key args…".
func NewCommand(name, key string, args ...string) Command {
	return Command{key: key, words: append([]string{name, key}, args...)}
}

// Binary returns data as an argument, without copying it.
func Binary(data []byte) string { return rueidis.BinaryString(data) }

// A Script is Lua that works on one key. A node is sent its source the first time that it lacks it.
type Script struct{ source, digest string }

// NewScript returns the script of that source.
func NewScript(source string) *Script {
	digest := sha1.Sum([]byte(source))
	return &Script{source, hex.EncodeToString(digest[:])}
}

// On returns the command that runs the script.
func (s *Script) On(key string, args ...string) Command {
	return Command{key: key, words: append([]string{"EVALSHA", s.digest, "1", key}, args...), script: s}
}

func (c Command) withSource() Command {
	c.words = append([]string{"EVAL", c.script.source}, c.words[2:]...)
	return c
}

func (c Command) slot() uint16 {
	keyed := rueidis.Completed{}.SetSlot(c.key)
	return keyed.Slot()
}
