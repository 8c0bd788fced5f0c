// Package accesslog splits the lines of Apache's and nginx's access logs.
//
// It reads the common and combined formats. A virtual host may come before the
// client, and the X-Forwarded-For header after the user agent, as it does in
// nginx's packaged configuration. Any further fields are ignored.
package accesslog

import (
	"errors"
	"strings"
)

// The fields of a line.
const (
	Client = iota
	RemoteUser
	Time
	Method
	Path // without its query string
	Status
	Referer
	UserAgent
	Host
	ForwardedFor // the first address, which is the original client's
)

// Names names the fields.
var Names = []string{
	Client: "client", RemoteUser: "remote_user", Time: "time", Method: "method", Path: "path", Status: "status",
	Referer: "referer", UserAgent: "user_agent", Host: "host", ForwardedFor: "forwarded_for",
}

var errNotALog = errors.New(`not a line of an access log, which begins: CLIENT - - [TIME] "REQUEST" STATUS`)

// Split fills a field for each of Names. One that the line lacks, or has as "-", is empty.
// It reports whether the line has a place for the forwarded-for header.
func Split(line string, fields []string) (hasForwarded bool, err error) {
	clear(fields)
	// The time is found from the request backwards, since a visitor may put brackets in the remote user.
	head, _, _ := strings.Cut(line, `] "`)
	opening := strings.LastIndex(head, " [")
	if opening < 0 || len(head) == len(line) {
		return false, errNotALog
	}
	who := head[:opening]
	fields[Time] = head[opening+len(" ["):]
	request, rest, ok := cutQuoted(line[len(head)+len("]"):])
	fields[Status], rest = cutWord(rest)
	if !ok || !splitWho(who, fields) || !isStatus(fields[Status]) {
		return false, errNotALog
	}
	splitRequest(request, fields)
	_, rest = cutWord(rest) // the size of the reply
	fields[Referer], rest, _ = cutQuoted(rest)
	fields[UserAgent], rest, _ = cutQuoted(rest)
	forwarded, _, hasForwarded := cutQuoted(rest)
	fields[ForwardedFor] = firstAddress(forwarded)
	for i, field := range fields {
		if field == "-" {
			fields[i] = ""
		}
	}
	return hasForwarded, nil
}

// splitWho reads what comes before the time. Behind a proxy, the client may be a list of addresses.
func splitWho(who string, fields []string) bool {
	first, rest := cutWord(who)
	for word := first; strings.HasSuffix(word, ","); {
		word, rest = cutWord(rest)
	}
	// The identity is next, and in practice always "-". Before it, a word means that the first was the host.
	second, rest := cutWord(rest)
	if identity, after := cutWord(rest); second != "-" && identity == "-" && after != "" {
		fields[Host], first, rest = first, second, after
	}
	fields[Client], fields[RemoteUser] = firstAddress(first), strings.TrimSpace(rest)
	return fields[RemoteUser] != "" && !strings.Contains(first, `"`)
}

// splitRequest leaves the fields empty for what is no request, such as a TLS handshake sent to a plain port.
func splitRequest(request string, fields []string) {
	method, target, _ := strings.Cut(request, " ")
	if end := strings.LastIndex(target, " HTTP/"); end >= 0 {
		target = target[:end]
	} else if !strings.HasPrefix(target, "/") {
		return
	}
	target, _, _ = strings.Cut(target, "?")
	fields[Method] = method
	fields[Path], _, _ = strings.Cut(target, "#")
}

func firstAddress(list string) string {
	first, _, _ := strings.Cut(list, ",")
	return strings.TrimSpace(first)
}

func isStatus(word string) bool {
	return word == "-" || len(word) == 3 && strings.Trim(word, "0123456789") == ""
}

func cutWord(text string) (word, rest string) {
	word, rest, _ = strings.Cut(strings.TrimLeft(text, " "), " ")
	return word, rest
}

// cutQuoted leaves escapes as they are written.
func cutQuoted(text string) (quoted, rest string, ok bool) {
	if text, ok = strings.CutPrefix(strings.TrimLeft(text, " "), `"`); !ok {
		return "", "", false
	}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			return text[:i], text[i+1:], true
		case '\\':
			i++
		}
	}
	return "", "", false
}
