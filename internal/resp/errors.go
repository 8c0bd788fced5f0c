package resp

// A ProtocolError says why bytes are not valid RESP. The stream cannot be read
// past one: a server replies "ERR " and the error's text, and hangs up.
type ProtocolError string

func (e ProtocolError) Error() string { return "Protocol error: " + string(e) }

// Errors in requests, in Redis's words.
const (
	errArgCount                  ProtocolError = "invalid multibulk length"
	errArgCountLine              ProtocolError = "too big mbulk count string"
	errArgCountUnauthenticated   ProtocolError = "unauthenticated multibulk length"
	errBulkLength                ProtocolError = "invalid bulk length"
	errBulkLengthLine            ProtocolError = "too big bulk count string"
	errBulkLengthUnauthenticated ProtocolError = "unauthenticated bulk length"
	errInlineLine                ProtocolError = "too big inline request"
	errQuotes                    ProtocolError = "unbalanced quotes in request"
)

// errRequestSize has no counterpart in Redis, which hangs up without a word.
const errRequestSize ProtocolError = "too big request"

// Errors in replies.
const (
	errReply      ProtocolError = "malformed reply"
	errReplyDepth ProtocolError = "reply is nested too deeply"
)

func notBulkError(got byte) error {
	return ProtocolError("expected '$', got '" + string([]byte{got}) + "'")
}
