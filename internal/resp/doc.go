// Package resp owns the Redis wire format, RESP2 and RESP3. It works on byte
// slices and does no I/O, so the caller decides how to buffer and when to wait.
//
// A [Parser] splits a client's bytes into commands, accepting what Redis accepts
// and refusing the rest in Redis's words. A [Writer] encodes replies, and
// [ReadValue] decodes them.
package resp
