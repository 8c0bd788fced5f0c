package migrate

import (
	"cmp"
	"context"
	"crypto/rand"
	"strconv"
	"time"

	"github.com/redis/rueidis"
)

const (
	// scratchLife is how long a scratch key outlasts an export that died.
	scratchLife = time.Hour
	// discardTimeout bounds the cleaning up after an interruption.
	discardTimeout = 5 * time.Second
	clusterSlots   = 16384
)

// A scratch is a key in which a value is built, so that its own key appears whole or not at all.
type scratch struct {
	remote *remote
	name   string
}

// newScratch returns a scratch that can be renamed to the key: in a cluster, one in the same slot.
func (r *remote) newScratch(key string) scratch {
	name := "rollcall-export:" + rand.Text()
	if r.Mode() == rueidis.ClientModeCluster {
		tags := r.slotTags()
		name += "{" + tags[r.slot(key)] + "}"
	}
	return scratch{r, name}
}

func (r *remote) slot(key string) uint16 {
	command := r.B().Type().Key(key).Build()
	return command.Slot()
}

// findSlotTags returns for each slot of a cluster a text that hashes to it.
func (r *remote) findSlotTags() []string {
	tags := make([]string, clusterSlots)
	for n, missing := 0, clusterSlots; missing > 0; n++ {
		tag := strconv.Itoa(n)
		if slot := r.slot(tag); tags[slot] == "" {
			tags[slot], missing = tag, missing-1
		}
	}
	return tags
}

func (s scratch) push(items []string) rueidis.Completed {
	return s.remote.B().Rpush().Key(s.name).Element(items...).Build()
}

func (s scratch) setRange(at uint64, data []byte) rueidis.Completed {
	return s.remote.B().Setrange().Key(s.name).Offset(int64(at)).Value(rueidis.BinaryString(data)).Build()
}

// write runs a command that adds to the scratch.
func (s scratch) write(ctx context.Context, command rueidis.Completed) error {
	return firstError(s.remote.DoMulti(ctx, command, s.remote.B().Pexpire().Key(s.name).Milliseconds(scratchLife.Milliseconds()).Build()))
}

func (s scratch) requireLength(ctx context.Context, ask rueidis.Completed, want int64) error {
	if length, err := s.remote.Do(ctx, ask).AsInt64(); err != nil || length != want {
		return cmp.Or(err, errScratchLost)
	}
	return nil
}

// publish returns the commands that give the scratch a key's deadline, and then its name.
func (s scratch) publish(out outgoing, replace bool) rueidis.Commands {
	b := s.remote.B()
	expire, rename := b.Persist().Key(s.name).Build(), b.Renamenx().Key(s.name).Newkey(out.name).Build()
	if out.deadline != 0 {
		expire = b.Pexpireat().Key(s.name).MillisecondsTimestamp(out.deadline).Build()
	}
	if replace {
		rename = b.Rename().Key(s.name).Newkey(out.name).Build()
	}
	return rueidis.Commands{expire, rename}
}

// discard also runs after an interruption. If it fails, the scratch expires.
func (s scratch) discard(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), discardTimeout)
	defer cancel()
	s.remote.Do(ctx, s.remote.B().Unlink().Key(s.name).Build())
}
