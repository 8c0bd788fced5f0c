package main

import (
	"os"
	"testing"
)

// TestMain lets the test binary stand in for the program in child processes.
func TestMain(m *testing.M) {
	if os.Getenv(childEnv) != "" || os.Getenv(commandLineEnv) != "" {
		main()
		return
	}
	m.Run()
}
