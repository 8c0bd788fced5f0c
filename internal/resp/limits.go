package resp

import "math"

// The limits that Redis has unless configured otherwise.
const (
	DefaultMaxArgs    = math.MaxInt32
	DefaultMaxBulk    = 512 << 20
	DefaultMaxRequest = 1 << 30
	DefaultMaxLine    = 64 << 10
)

// These leave room for HELLO and AUTH, and for little else.
const (
	unauthenticatedMaxArgs = 10
	unauthenticatedMaxBulk = 16 << 10
)

// Limits bound a request. A field left at zero takes its default.
type Limits struct {
	MaxArgs    int // arguments, the command's name included
	MaxBulk    int // bytes in one argument
	MaxRequest int // bytes in a whole request, as sent
	MaxLine    int // bytes in an inline command, or in a line that gives a length

	// Unauthenticated also holds a multibulk request to 10 arguments of 16 KiB.
	Unauthenticated bool
}

func (l *Limits) maxArgs() int64    { return int64(orDefault(l.MaxArgs, DefaultMaxArgs)) }
func (l *Limits) maxBulk() int64    { return int64(orDefault(l.MaxBulk, DefaultMaxBulk)) }
func (l *Limits) maxRequest() int64 { return int64(orDefault(l.MaxRequest, DefaultMaxRequest)) }
func (l *Limits) maxLine() int      { return orDefault(l.MaxLine, DefaultMaxLine) }

// orDefault is cmp.Or without its loop, which would run for every argument.
func orDefault(limit, fallback int) int {
	if limit == 0 {
		return fallback
	}
	return limit
}
