package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/pprof"
)

// profileEnv names a file for the CPU profile of the last child process to end.
const profileEnv = "ROLLCALL_BENCH_PROFILE"

func profiled(run func() error) error {
	path := os.Getenv(profileEnv)
	if path == "" {
		return run()
	}
	// Written aside and renamed, because two servers may run at once.
	profile, err := os.Create(fmt.Sprintf("%s.%d", path, os.Getpid()))
	if err != nil {
		return err
	}
	if err := pprof.StartCPUProfile(profile); err != nil {
		return err
	}
	err = run()
	pprof.StopCPUProfile()
	return errors.Join(err, profile.Close(), os.Rename(profile.Name(), path))
}
