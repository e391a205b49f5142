package cpu

import (
	"sync"
	"sync/atomic"
)

// together calls work(0) to work(workers−1) at once, the first on the caller's goroutine, and waits for them all.
func together(workers int, work func(worker int)) {
	var group sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
}

// parallel covers 0..count with calls of do on ranges of at most grain, which the cores take as they come free.
// A count of one grain or less stays on the caller's goroutine.
func (d *Device) parallel(count, grain int, do func(from, to int)) {
	var taken atomic.Int64
	together(min(d.cores, (count+grain-1)/grain), func(int) {
		for {
			from := int(taken.Add(int64(grain))) - grain
			if from >= count {
				return
			}
			do(from, min(from+grain, count))
		}
	})
}
