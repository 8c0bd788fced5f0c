package proof

import (
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// limitFiles makes the server's writes fail past that size of a file, which takes no privileges.
func (s *server) limitFiles(t *testing.T, bytes uint64) {
	t.Helper()
	var limit unix.Rlimit
	must(t, unix.Prlimit(s.process.Process.Pid, unix.RLIMIT_FSIZE, nil, &limit))
	limit.Cur = min(bytes, limit.Max)
	must(t, unix.Prlimit(s.process.Process.Pid, unix.RLIMIT_FSIZE, &limit, nil))
}

func TestDiskFails(t *testing.T) {
	t.Parallel()
	s, l := start(t, t.TempDir(), smallMemory), make(ledger, len(writers))
	for round := range max(1, *rounds/10) {
		ended := make(chan error, 1)
		go func() { ended <- l.write(s) }()
		time.Sleep(time.Duration(400+round*37) * time.Millisecond)
		s.limitFiles(t, uint64(round)*1000)
		<-ended
		l.settle(t, s)
		if s.do("INCR", "probe").Err() == nil {
			t.Fatal("a write was acknowledged that cannot be on the disk")
		}

		s.limitFiles(t, unix.RLIM_INFINITY)
		if !await(time.Minute, func() bool { return s.do("INCR", "probe").Err() == nil }) {
			t.Fatal("the server has not taken writes again")
		}
		if l.settle(t, s) > 0 {
			t.Fatal("a write that had failed, and could not be read, has come back")
		}
	}
	s.kill()
	s = start(t, s.dir, smallMemory)
	if l.settle(t, s) > 0 {
		t.Fatal("a write that had failed came back after a crash")
	}
	must(t, s.run(nil, "check"))
}
