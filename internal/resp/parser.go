package resp

import "bytes"

const (
	crlf = "\r\n"

	// maxIdleArgs is the most room for arguments that a waiting parser keeps.
	maxIdleArgs = 1024
)

// A Parser splits one connection's input into commands. The zero Parser is
// ready, with Redis's default limits.
type Parser struct {
	// Limits may be changed between calls.
	Limits Limits

	args [][]byte
	progress
}

// progress is how far an unfinished request has been read. It holds offsets
// and no pointers, so that the caller is free to move the bytes.
type progress struct {
	at        int // where the first unfinished argument starts
	remaining int // how many arguments are unfinished; 0 until their count is read
	searched  int // the unfinished line does not end before this offset
	need      int
}

// Parse reads the request at the start of buf.
//
// If consumed is 0 and err is nil, the request is unfinished: call again with
// the same bytes and more, in this buffer or another. Parse carries on where it
// stopped, so a request costs time linear in its size however it arrives.
//
// Otherwise drop consumed bytes. An empty line, *0 or *-1 is consumed with no
// args, and gets no reply. The args slice is valid until the next call. Its
// elements point into buf, which is never written to, except that a quoted inline
// argument is a copy. Any error is a [ProtocolError].
func (p *Parser) Parse(buf []byte) (args [][]byte, consumed int, err error) {
	switch {
	case len(buf) == 0:
	case buf[0] != '*':
		consumed, err = p.parseInline(buf)
	case p.remaining == 0:
		consumed, err = p.parseMultibulk(buf)
	default:
		// Arguments are collected only once all have arrived and stopped moving.
		if consumed, err = p.parseBulks(buf, p.at, p.remaining); consumed > 0 {
			p.progress = progress{}
			consumed, err = p.parseMultibulk(buf)
		}
	}
	if consumed == 0 {
		p.releaseArgs()
		return nil, 0, err
	}
	p.progress = progress{}
	return p.args, consumed, nil
}

// Need returns how many bytes buf must hold, in all, to finish the argument that
// the last Parse stopped in, or 0 if that is not known. It is within the limits,
// but it is only the client's claim: grow a buffer towards it as bytes arrive.
func (p *Parser) Need() int { return p.need }

// Reset forgets an unfinished request, and keeps the limits.
func (p *Parser) Reset() {
	p.progress = progress{}
	p.releaseArgs()
}

// releaseArgs keeps an idle connection from pinning its old buffers.
func (p *Parser) releaseArgs() {
	if cap(p.args) > maxIdleArgs {
		p.args = nil
	}
	p.args = p.args[:0]
	clear(p.args[:cap(p.args)])
}

func (p *Parser) parseMultibulk(buf []byte) (consumed int, err error) {
	p.args = p.args[:0]
	count, at := shortLength(buf, 0, '*')
	if at == 0 {
		line, err := p.lengthLine(buf, 0, errArgCountLine)
		if line == nil {
			return 0, err
		}
		var ok bool
		if count, ok = ParseInt(line[1:]); !ok {
			return 0, errArgCount
		}
		at = len(line) + len(crlf)
	}
	switch {
	case count <= 0:
		return at, nil
	case count > p.Limits.maxArgs():
		return 0, errArgCount
	case count > unauthenticatedMaxArgs && p.Limits.Unauthenticated:
		return 0, errArgCountUnauthenticated
	}
	return p.parseBulks(buf, at, int(count))
}

// parseBulks appends to p.args the remaining arguments, which start at an
// offset. It returns where they end, or 0 after noting how far it got.
func (p *Parser) parseBulks(buf []byte, at, remaining int) (end int, err error) {
	maxBulk, maxRequest := p.Limits.maxBulk(), p.Limits.maxRequest()
	args, need := p.args, 0
	for ; remaining > 0; remaining-- {
		length, start := shortLength(buf, at, '$')
		if start == 0 {
			if length, start, err = p.bulkLength(buf, at); start == 0 {
				break
			}
		}
		switch {
		case length > maxBulk:
			return 0, errBulkLength
		case length > unauthenticatedMaxBulk && p.Limits.Unauthenticated:
			return 0, errBulkLengthUnauthenticated
		case length > maxRequest-int64(start+len(crlf)):
			return 0, errRequestSize
		}
		// Like Redis, skip the two bytes after an argument without looking at them.
		stop := start + int(length)
		if stop+len(crlf) > len(buf) {
			need = stop + len(crlf)
			break
		}
		args, at = append(args, buf[start:stop:stop]), stop+len(crlf)
	}
	p.args = args
	if remaining > 0 {
		p.at, p.remaining, p.need = at, remaining, need
		return 0, err
	}
	return at, nil
}

// shortLength is the fast path for nearly every length: a marker, one or two
// digits and a line end. It returns the offset after those, or else 0.
func shortLength(buf []byte, at int, marker byte) (length int64, next int) {
	if b := buf[at:]; len(b) >= 4 && b[0] == marker && isDigit(b[1]) {
		if b[2] == '\r' {
			return int64(b[1] - '0'), at + 4
		}
		if len(b) >= 5 && b[3] == '\r' && isDigit(b[2]) && b[1] != '0' {
			return int64((b[1]-'0')*10 + b[2] - '0'), at + 5
		}
	}
	return 0, 0
}

// bulkLength reads the line before an argument. next is 0 unless it is whole and valid.
func (p *Parser) bulkLength(buf []byte, at int) (length int64, next int, err error) {
	line, err := p.lengthLine(buf, at, errBulkLengthLine)
	if line == nil {
		return 0, 0, err
	}
	if buf[at] != '$' {
		return 0, 0, notBulkError(buf[at])
	}
	length, ok := ParseInt(line[1:])
	if !ok || length < 0 {
		return 0, 0, errBulkLength
	}
	return length, at + len(line) + len(crlf), nil
}

// lengthLine is line for a line that ends, as Redis sees it, with a carriage
// return and any one byte.
func (p *Parser) lengthLine(buf []byte, at int, tooLong error) ([]byte, error) {
	line, err := p.line(buf, at, '\r', tooLong)
	if at+len(line)+len(crlf) > len(buf) {
		return nil, err
	}
	return line, err
}

// line returns the bytes from an offset up to a terminator, or nil if there is none yet.
func (p *Parser) line(buf []byte, at int, terminator byte, tooLong error) ([]byte, error) {
	from, end := max(at, p.searched), len(buf)
	found := bytes.IndexByte(buf[from:], terminator)
	if found >= 0 {
		end = from + found
	}
	p.searched = end
	switch {
	case end-at > p.Limits.maxLine():
		return nil, tooLong
	case found < 0:
		return nil, nil
	default:
		return buf[at:end], nil
	}
}
