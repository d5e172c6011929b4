// Package parallel spreads independent tasks over the processor's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For runs task(0) … task(n-1) and returns the error of the lowest index that
// failed. Tasks start in order, and none starts after a failure.
func For(n int, task func(i int) error) error {
	return With(n, func(_ *struct{}, i int) error { return task(i) })
}

// With is [For] with one zero-valued scratch per worker, for buffers to reuse.
func With[Scratch any](n int, task func(scratch *Scratch, i int) error) error {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
		mu      sync.Mutex
		first   = n
		failure error
	)
	work := func() {
		scratch := new(Scratch)
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if err := task(scratch, i); err != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < first {
					first, failure = i, err
				}
				mu.Unlock()
			}
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	return failure
}
