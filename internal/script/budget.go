package script

import (
	"context"
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	// One step can allocate a few megabytes at worst, and reading the clock costs several steps.
	stepsPerPoll = 32
	// Measuring memory costs about a microsecond, and little can be allocated in this time.
	measureInterval = 500 * time.Microsecond
	// measureBytes is how much may be reserved between measurements.
	measureBytes = 256 << 10
	// maxStackGrowth keeps well clear of the runtime's limit on a stack, which is fatal.
	maxStackGrowth = 128 << 20
)

// An abort is the panic that ends a run, whatever the script does to catch it.
type abort struct{ reason error }

// A budget aborts a script that is told to stop or takes too much memory.
//
// Go cannot say who owns memory, so a script is charged with the growth of the
// whole process. Only what survives a collection convicts it.
type budget struct {
	context.Context // never done: see Done

	limit int64
	stop  *atomic.Bool

	steps    int           // until the next poll
	reserved int           // bytes since the last measurement
	epoch    time.Time     // for a monotonic clock
	measured time.Duration // when, since epoch
	samples  []metrics.Sample

	now, start usage
	calibrated bool  // whether start.held has been cleared of garbage
	ceiling    int64 // how much may be held before a collection is forced
}

// usage is the process's memory, in bytes.
type usage struct {
	held      int64 // heap objects, garbage included, and stacks
	stacks    int64
	allocated int64 // ever
}

func newBudget(limit int64) *budget {
	b := &budget{Context: context.Background(), limit: limit, epoch: time.Now(), samples: []metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/stacks:bytes"},
		{Name: "/gc/heap/allocs:bytes"},
	}}
	b.measure()
	return b
}

func (b *budget) begin(stop *atomic.Bool) {
	if b.stale() {
		b.measure()
	}
	b.stop, b.steps = stop, stepsPerPoll
	b.start, b.calibrated, b.ceiling = b.now, false, b.now.held+b.limit
}

// Done is the only hook that gopher-lua calls before each instruction. A select
// on the nil channel takes the runtime's shortest path.
func (b *budget) Done() <-chan struct{} {
	b.step()
	return nil
}

// step is called in every loop that a script can make long.
func (b *budget) step() {
	if b.steps--; b.steps < 0 {
		b.poll()
	}
}

func (b *budget) poll() {
	b.steps = stepsPerPoll
	b.checkStop()
	if b.stale() {
		b.checkMemory(0)
	}
}

func (b *budget) checkStop() {
	if b.stop.Load() {
		panic(abort{ErrStopped})
	}
}

// reserve is called before an allocation whose size the script chooses.
func (b *budget) reserve(bytes int) {
	if bytes > measureBytes-b.reserved {
		b.checkStop()
		b.checkMemory(int64(bytes))
	} else {
		b.reserved += bytes
	}
}

func (b *budget) checkMemory(wanted int64) {
	b.measure()
	if wanted > b.limit || b.now.stacks-b.start.stacks > maxStackGrowth {
		panic(abort{ErrMemory})
	}
	// Garbage held at the start could hide any amount of growth, so collect once on the way up.
	trusted := b.calibrated || b.now.allocated-b.start.allocated+wanted < b.limit/2
	if trusted && b.now.held+wanted <= b.ceiling {
		return
	}
	runtime.GC()
	b.measure()
	if !b.calibrated {
		b.start.held, b.calibrated = min(b.start.held, b.now.held), true
	}
	if b.now.held+wanted-b.start.held > b.limit {
		panic(abort{ErrMemory})
	}
	// The slack spares a script near its limit from collecting at every step.
	b.ceiling = max(b.start.held+b.limit, b.now.held+b.limit/4)
}

func (b *budget) stale() bool { return time.Since(b.epoch)-b.measured > measureInterval }

func (b *budget) measure() {
	metrics.Read(b.samples)
	sample := func(i int) int64 { return int64(b.samples[i].Value.Uint64()) }
	b.now = usage{held: sample(0) + sample(1), stacks: sample(1), allocated: sample(2)}
	b.measured, b.reserved = time.Since(b.epoch), 0
}
