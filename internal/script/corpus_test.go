package script

import (
	"testing"

	"github.com/cockroachdb/datadriven"
)

// The corpus holds scripts and their replies in RESP3. The tests with the build
// tag redis hold a real Redis to the same scripts.
const corpus = "testdata/scripts"

func TestCorpus(t *testing.T) {
	r := NewRunner(1 << 30)
	datadriven.RunTest(t, corpus, func(t *testing.T, d *datadriven.TestData) string {
		return evaluate(t, r, d.Input, 3, fakeServer)
	})
}
