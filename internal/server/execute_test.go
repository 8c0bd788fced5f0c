package server_test

import "testing"

func TestWatchInsideMultiLeavesLaterCommandsQueued(t *testing.T) {
	c := connect(t)
	c.send("MULTI", "WATCH k", "SET k 1", "DISCARD", "EXISTS k")
	c.expect("OK", "-ERR WATCH inside MULTI is not allowed", "QUEUED", "OK", "0")
}
