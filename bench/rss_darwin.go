package main

import "syscall"

// peakRSS returns the most memory that this process has had resident, in bytes.
func peakRSS() (int64, error) {
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return usage.Maxrss, err
}
