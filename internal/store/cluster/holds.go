package cluster

import "sync"

// holds counts this process's long reads by the fold that each began in. Its lease tells the others the oldest.
type holds struct {
	mu     sync.Mutex
	byFold map[uint64]int
}

func (h *holds) add(fold uint64) (release func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byFold == nil {
		h.byFold = make(map[uint64]int)
	}
	h.byFold[fold]++
	return sync.OnceFunc(func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.byFold[fold]--; h.byFold[fold] == 0 {
			delete(h.byFold, fold)
		}
	})
}

// oldest returns the oldest fold that is held, or else the given one.
func (h *holds) oldest(fold uint64) uint64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	for held := range h.byFold {
		fold = min(fold, held)
	}
	return fold
}
