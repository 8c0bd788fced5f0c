package api

import (
	"math"

	"github.com/fxamacker/cbor/v2"

	"github.com/rollcall/rollcall"
)

// The command line uses the same endpoints as everyone, in CBOR. Unlike JSON, that
// keeps names that are not UTF-8. A reply is a sequence of frames, so that a long
// call can show progress, and a stream can end in a summary or in an error.
const (
	CBORType   = "application/cbor"
	FramesType = "application/cbor-seq"
)

// A Frame is one part of a reply. The last has an Outcome, and only the last.
type Frame struct {
	Progress *rollcall.Progress `cbor:"progress,omitempty"`
	Data     []byte             `cbor:"data,omitempty"`
	Outcome  *Outcome           `cbor:"outcome,omitempty"`
}

// An Outcome may have both a problem and a result, which says what was done before it.
type Outcome struct {
	Result  cbor.RawMessage `cbor:"result,omitempty"`
	Problem *Problem        `cbor:"problem,omitempty"`
}

// Decoding takes any bytes as text, and leaves the limits to the size of the input.
var Decoding, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: math.MaxInt32}.DecMode()
