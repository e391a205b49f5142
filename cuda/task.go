package cuda

import (
	"math"
	"math/bits"
	"time"
	"unsafe"

	"cardioid/internal/device"
)

// launch is the iterate kernels' Batch.
type launch struct {
	lens lensArgs

	kind, columns, rows, stride int32
	x, y                        float32
	points                      uint64
	tiles, tilesAcross          uint32
	perRow                      uint64
	firstRow, symmetry          int32
	lastRowStart, _             uint32
	tileShift, onlyMissing      int32

	exponent              int32
	unit, near, tolerance float32
	lastStep              int64
	limit                 float64

	tables tablesArgs

	counts, slopes, textures, periods, pixels uint64
	tone                                      toneArgs

	queues, swiftWarps, budget   uint32
	claimed, began, unfinished   uint64
	resumed, suspended           uint64
	resumedCount, suspendedCount uint64
	_                            uint64
}

// These are the same in iterate.cuh.
const (
	tileSamples  = 64
	iterateBlock = 128
	queueBytes   = 128
)

const mostQueues = 32

// A task is a batch on its way through the iterate kernel.
type task struct {
	device *Device
	kernel *Kernel
	shape  Shape
	launch launch
	// counters holds those of the queues and then of the two stores, which launches fill by turns.
	counters device.Buffer
	stores   [2]uint64
	launches int
	worked   time.Duration
	// unfinished is host memory that the kernel sets if it runs out of time.
	unfinished []int32
	releases   []func()
}

// Start implements device.Device.
func (d *Device) Start(b device.Batch) (device.Task, error) {
	t := &task{device: d, launch: launchOf(b)}
	if err := t.prepare(b); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func launchOf(b device.Batch) launch {
	symmetry := b.Symmetry()
	p, source := b.Program, b.Halved(symmetry).Source
	l := launch{
		lens: lensOf(b.Frame), kind: int32(source.Kind), columns: int32(source.Columns), rows: int32(source.Rows), stride: int32(source.Stride),
		x: source.X, y: source.Y, points: Address(source.Points),
		exponent: b.Lens.Exponent, unit: float32(math.Ldexp(1, int(b.Lens.Exponent))),
		near: float32(p.Near * math.Sqrt2), tolerance: float32(b.CycleTolerance()), lastStep: b.LastStep(), limit: float64(b.Limit),
		counts: Address(b.Field.Counts), slopes: Address(b.Field.Slopes), textures: Address(b.Field.Textures),
		periods: Address(b.Field.Periods),
	}
	l.onlyMissing = int32(flag(b.OnlyMissing))

	// Neighbours take about equally long, so a tile is as near a square as the source allows.
	width, height := 8, 8
	if isThin(b.Source) {
		width, height = tileSamples, 1
	}
	l.tileShift, l.tilesAcross = int32(bits.TrailingZeros(uint(width))), uint32((source.Columns+width-1)/width)
	tilesDown := (source.Rows + height - 1) / height
	l.tiles, l.firstRow = l.tilesAcross*uint32(tilesDown), int32(tilesDown/2)
	if l.symmetry = int32(symmetry); symmetry != device.Asymmetric {
		l.firstRow, l.lastRowStart = int32(tilesDown-1), uint32((b.Source.Rows-1)*source.Stride)
	}
	if l.tiles > l.tilesAcross {
		l.perRow = (1<<40-1)/uint64(l.tilesAcross) + 1
	}
	return l
}

func isThin(source device.Source) bool { return source.Rows < 4 }

func (t *task) prepare(b device.Batch) (err error) {
	d, l := t.device, &t.launch
	if t.kernel, err = d.iterateKernel(b); err != nil {
		return err
	}
	var release func()
	if l.tables, release, err = d.tables(b.Program); err != nil {
		return err
	}
	t.releases = append(t.releases, release)
	if b.Tone != nil {
		if l.tone, release, err = d.tone(b.Tone); err != nil {
			return err
		}
		l.pixels, t.releases = Address(b.Pixels), append(t.releases, release)
	}
	word, release, err := d.Staging(4)
	if err != nil {
		return err
	}
	t.unfinished, t.releases = device.Values[int32](word), append(t.releases, release)
	l.unfinished = uint64(uintptr(unsafe.Pointer(&word[0])))
	return t.allotThreads(b.Program)
}

// sampleBytes is the kernels' SAMPLE_BYTES.
func sampleBytes(p *device.Program) int {
	if p.Number == device.Float32 {
		return 80 + 104*flag(p.Channels != 0)
	}
	return 128 + 144*flag(p.Channels != 0)
}

// allotThreads chooses as many threads as the card runs at once, and makes room for their samples to be suspended in.
func (t *task) allotThreads(p *device.Program) error {
	d, l := t.device, &t.launch
	resident, err := t.kernel.Resident(iterateBlock)
	if err != nil {
		return err
	}
	room := resident * d.Properties.Multiprocessors * iterateBlock
	t.shape = Line(min(int(l.tiles)*tileSamples, room), iterateBlock)
	threads := t.shape.Grid.X * iterateBlock
	warps := threads / d.Properties.WarpSize
	l.queues = uint32(min(mostQueues, 1<<bits.Len(uint(warps))/2))
	// A multiprocessor issues for four warps at once. Leaps wait for memory, which leaves time for more.
	swift := 4 * d.Properties.Multiprocessors
	if p.Near > 0 {
		swift *= 4
	}
	l.swiftWarps = uint32(max(min(swift, warps), 1))

	const began, stores = (mostQueues + 2) * queueBytes, (mostQueues + 3) * queueBytes
	// The pool keeps a block of every size that it has been asked for, so there are few.
	for room/4 >= max(threads, iterateBlock) {
		room /= 4
	}
	store := (room + iterateBlock - 1) / iterateBlock * iterateBlock * sampleBytes(p)
	memory, err := d.Allocate(stores + 2*store)
	if err != nil {
		return err
	}
	t.counters, t.releases = memory.Slice(0, began), append(t.releases, memory.Free)
	base := Address(memory)
	l.claimed, l.began, t.stores = base, base+began, [2]uint64{base + stores, base + stores + uint64(store)}
	return nil
}

// Launches start short, since each gathers the slow samples that are left. The longest is far below any display's watchdog.
const firstLaunch, longestLaunch = 2 * time.Millisecond, 50 * time.Millisecond

func (t *task) Run(budget time.Duration) (progress device.Progress, err error) {
	for start := time.Now(); ; {
		busy, err := t.launchFor(min(max(budget-time.Since(start), 0), max(firstLaunch, t.worked/2), longestLaunch))
		if progress.Busy += busy; err != nil {
			return progress, err
		}
		if t.unfinished[0] == 0 {
			progress.Done, progress.Share = true, 1
			return progress, nil
		}
		if time.Since(start) >= budget {
			break
		}
	}
	progress.Share, err = t.share()
	return progress, err
}

func (t *task) launchFor(budget time.Duration) (time.Duration, error) {
	l, turn := &t.launch, t.launches%2
	counter := (mostQueues + turn) * queueBytes
	cleared := t.counters.Slice(counter, counter+4)
	if t.launches == 0 {
		cleared = t.counters
	}
	l.resumed, l.suspended = l.suspended, t.stores[turn]
	l.resumedCount, l.suspendedCount = l.suspendedCount, Address(t.counters)+uint64(counter)
	t.unfinished[0], l.budget = 0, uint32(budget)
	busy, err := t.device.Do(func(s *Stream) {
		s.Fill(cleared, 0)
		s.Launch(t.kernel, t.shape, l)
	})
	t.launches, t.worked = t.launches+1, t.worked+busy
	return busy, err
}

func (t *task) share() (float64, error) {
	counters := make([][queueBytes / 4]uint32, mostQueues+2)
	err := t.counters.Read(device.Bytes(counters))
	total, finished := int(t.launch.tiles)*tileSamples, 0
	for _, claimed := range counters[:mostQueues] {
		finished += int(claimed[0])
	}
	finished = min(finished, total) - int(counters[mostQueues+(t.launches-1)%2][0])
	return min(max(float64(finished)/float64(total), 0), 0.999), err
}

func (t *task) Close() {
	for _, release := range t.releases {
		release()
	}
	t.releases = nil
}
