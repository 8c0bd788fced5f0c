package migrate

import (
	"context"
	"errors"

	"github.com/redis/rueidis"
)

// The types of Redis that are copied, and what TYPE says of a missing key.
const typeString, typeList, typeNone = "string", "list", "none"

// A found key is one that is to be read.
type found struct {
	name   string
	isList bool
	// length is a string's bytes or a list's items, and bytes is about what either takes.
	length, bytes int64
}

// survey returns the strings and lists among the keys, and records the others.
func (im *importer) survey(ctx context.Context, names []string) (keys []found, err error) {
	r := im.remote
	types, err := r.types(ctx, names)
	if err != nil {
		return nil, err
	}
	var candidates []found
	var commands rueidis.Commands
	for i, name := range names {
		switch types[i] {
		case typeString:
			candidates, commands = append(candidates, found{name: name}), append(commands, r.B().Strlen().Key(name).Build())
		case typeList:
			candidates = append(candidates, found{name: name, isList: true})
			commands = append(commands, r.B().Llen().Key(name).Build(), r.B().MemoryUsage().Key(name).Build())
		case typeNone:
		default:
			im.record(name, verdict{Left, otherType(types[i])})
		}
	}
	replies := replyQueue(r.DoMulti(ctx, commands...))
	for _, key := range candidates {
		key.length, err = replies.next().AsInt64()
		if key.bytes = key.length; key.isList {
			const guessedItemBytes = 1 << 10
			var unknown error
			if key.bytes, unknown = replies.next().AsInt64(); unknown != nil {
				key.bytes = key.length * guessedItemBytes
			}
		}
		if err == nil {
			keys = append(keys, key)
		} else if err := im.excuse(key.name, err); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// A replyQueue holds the replies to a pipeline that are still to be read.
type replyQueue []rueidis.RedisResult

func (q *replyQueue) next() rueidis.RedisResult {
	reply := (*q)[0]
	*q = (*q)[1:]
	return reply
}

// maxItems is how far a list may grow after the survey and still be read in one command.
func (key found) maxItems() int64 { return 2*key.length + batchKeys }

// tellsItsWriter reports whether a string is so short that Redis embeds it in
// its object unless a command such as SETBIT has edited it. That tells the
// bitmap of users 1 and 7 from the text "A", which has the same byte.
func (key found) tellsItsWriter() bool {
	const maxEmbedded = 32 // with the name, since Redis 8.2 and Valkey 8.1
	return !key.isList && int64(len(key.name))+key.length <= maxEmbedded
}

// copySmall reads each key in one command, and stores them all in one transaction.
func (im *importer) copySmall(ctx context.Context, keys []found) error {
	r := im.remote
	commands := make(rueidis.Commands, 0, 3*len(keys))
	for _, key := range keys {
		if key.isList {
			commands = append(commands, r.B().Lrange().Key(key.name).Start(0).Stop(key.maxItems()).Build())
		} else {
			commands = append(commands, r.B().Get().Key(key.name).Build())
		}
		if commands = append(commands, r.askDeadline(key.name)); key.tellsItsWriter() {
			commands = append(commands, r.B().ObjectEncoding().Key(key.name).Build())
		}
	}
	replies := replyQueue(r.DoMulti(ctx, commands...))
	values := make([]incoming, 0, len(keys))
	for _, key := range keys {
		in, err := im.readSmall(key, &replies)
		switch {
		case err == nil:
			values = append(values, in)
		case errors.Is(err, errChanged): // It is a list that is no longer small.
			err = im.copyList(ctx, key)
		default:
			err = im.excuse(key.name, err)
		}
		if err != nil {
			return err
		}
	}
	return im.commit(values...)
}

func (im *importer) readSmall(key found, replies *replyQueue) (in incoming, err error) {
	value, deadline, edited := replies.next(), replies.next(), false
	if key.tellsItsWriter() {
		encoding, _ := replies.next().ToString() // Without it, the bytes alone decide.
		edited = encoding == "raw"
	}
	if key.isList {
		items, err := listItems(value)
		switch {
		case err != nil:
			return in, err
		case len(items) == 0:
			return in, errGone
		case int64(len(items)) > key.maxItems():
			return in, errChanged
		}
		in = incomingList(key.name, items)
	} else {
		data, err := value.AsBytes()
		if rueidis.IsRedisNil(err) {
			return in, errGone
		} else if err != nil {
			return in, err
		}
		if in = incomingString(key.name, data); edited && in.shape == shapeText {
			in.shape = shapeBitmap
		}
	}
	in.deadline, err = im.remote.deadline(deadline)
	return in, err
}

func listItems(reply rueidis.RedisResult) ([][]byte, error) {
	messages, err := reply.ToArray()
	items := make([][]byte, len(messages))
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = messages[i].AsBytes()
	}
	return items, err
}
