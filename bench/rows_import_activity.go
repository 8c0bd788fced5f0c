package main

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"github.com/rollcall/rollcall/internal/workload"
)

// An activity is a quarter of a year of the dense population, as the rows of a
// file: in order of time, with one for each active user and day.
type activity struct {
	workload.Population
	uuids bool
	line  lineForm
}

// A lineForm is the text around a row's user and time.
type lineForm struct{ header, before, between, after string }

var (
	csvForm  = lineForm{"user_id,timestamp\n", "", ",", "\n"}
	jsonForm = lineForm{"", `{"user_id":`, `,"timestamp":"`, "\"}\n"}

	activityStart = time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
)

const (
	activityDays = 91
	// rowsPerUser is how many of those days a user of the population is active on, on average.
	rowsPerUser = 7.536
	// The window that is counted is February.
	countedFirst, countedLast = 31, 59
)

func newActivity(rows int, seed uint64, line lineForm) activity {
	return activity{Population: workload.Population{Users: uint64(float64(rows) / rowsPerUser), Days: activityDays, Seed: seed}, line: line}
}

// An activityFile is a written activity, with the right answers.
type activityFile struct {
	path           string
	rows           int
	users, counted uint64
}

func (a activity) write(path string) (activityFile, error) {
	file, err := os.Create(path)
	if err != nil {
		return activityFile{}, err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	_, _ = out.WriteString(a.line.header) // A failure repeats on Flush.
	written := activityFile{path: path}
	all, counted := make(userSet, (a.Users+63)/64), make(userSet, (a.Users+63)/64)
	rng := rand.New(rand.NewPCG(a.Seed, 0))
	var words, users []uint64
	for day := range a.Days {
		words = a.Day(day, words)
		if all.union(words); countedFirst <= day && day <= countedLast {
			counted.union(words)
		}
		users = appendMembers(users[:0], words)
		rng.Shuffle(len(users), func(i, j int) { users[i], users[j] = users[j], users[i] })
		a.writeDay(out, activityStart.AddDate(0, 0, day), users)
		written.rows += len(users)
	}
	written.users, written.counted = all.count(), counted.count()
	// Syncing keeps the file's own write-back out of the timings.
	return written, cmp.Or(out.Flush(), file.Sync(), file.Close())
}

func (a activity) writeDay(out *bufio.Writer, midnight time.Time, users []uint64) {
	const secondsPerDay = 24 * 60 * 60
	second, rest := -1, ""
	for i, user := range users {
		if now := i * secondsPerDay / len(users); now != second {
			second, rest = now, a.line.between+midnight.Add(time.Duration(now)*time.Second).Format(time.DateTime)+a.line.after
		}
		line := append(out.AvailableBuffer(), a.line.before...)
		if a.uuids {
			line = appendUUID(line, user)
		} else {
			line = strconv.AppendUint(line, user, 10)
		}
		_, _ = out.Write(append(line, rest...))
	}
}

func appendMembers(users, words []uint64) []uint64 {
	for w, word := range words {
		for ; word != 0; word &= word - 1 {
			users = append(users, uint64(64*w+bits.TrailingZeros64(word)))
		}
	}
	return users
}

// appendUUID appends a user's own random UUID.
func appendUUID(dst []byte, user uint64) []byte {
	var id [16]byte
	rng := rand.NewPCG(user, user)
	binary.BigEndian.PutUint64(id[:], rng.Uint64())
	binary.BigEndian.PutUint64(id[8:], rng.Uint64())
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	for _, part := range [][]byte{id[:4], id[4:6], id[6:8], id[8:10]} {
		dst = append(hex.AppendEncode(dst, part), '-')
	}
	return hex.AppendEncode(dst, id[10:])
}
