package main

import (
	"fmt"
	"os"
	"strings"
)

// peakRSS returns the most memory that this process has had resident, in bytes.
// Linux's getrusage will not do: a child inherits its parent's peak there.
func peakRSS() (int64, error) {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, err
	}
	_, value, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	if _, err := fmt.Sscanf(value, "%d kB", &kibibytes); err != nil {
		return 0, fmt.Errorf("VmHWM in /proc/self/status: %w", err)
	}
	return kibibytes << 10, nil
}
