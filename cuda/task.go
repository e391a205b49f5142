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

	queues, resume                                       int32
	budget                                               uint32
	claimed, began, warpSuspended, unfinished, suspended uint64
}

// These are the same in iterate.cuh.
const (
	tileSamples  = 64
	warpLanes    = 32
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
	// claimed holds the queues' counters, and unfinished is host memory that the kernel sets if it runs out of time.
	claimed    device.Buffer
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
	return t.allotThreads(suspendedBytes(b.Program))
}

// suspendedBytes is the kernels' SUSPENDED_BYTES.
func suspendedBytes(p *device.Program) int {
	bytes := 112
	if p.Number != device.Float32 {
		bytes = 160
	}
	if p.Channels != 0 {
		bytes += 64
	}
	return bytes
}

// allotThreads chooses as many threads as the card runs at once, and gives each a place to be suspended in.
func (t *task) allotThreads(bytesEach int) error {
	d, l := t.device, &t.launch
	resident, err := t.kernel.Resident(iterateBlock)
	if err != nil {
		return err
	}
	t.shape = Line(min(int(l.tiles)*warpLanes, resident*d.Properties.Multiprocessors*iterateBlock), iterateBlock)
	threads := t.shape.Grid.X * iterateBlock
	warps := threads / d.Properties.WarpSize
	l.queues = int32(min(mostQueues, 1<<bits.Len(uint(warps))/2))

	began := mostQueues * queueBytes
	flags := began + queueBytes
	states := flags + (4*warps+queueBytes)/queueBytes*queueBytes
	memory, err := d.Allocate(states + threads*bytesEach)
	if err != nil {
		return err
	}
	t.claimed, t.releases = memory.Slice(0, began), append(t.releases, memory.Free)
	base := Address(memory)
	l.claimed, l.began, l.warpSuspended, l.suspended = base, base+uint64(began), base+uint64(flags), base+uint64(states)
	return nil
}

// longestLaunch is far below any display's watchdog.
const longestLaunch = 50 * time.Millisecond

func (t *task) Run(budget time.Duration) (progress device.Progress, err error) {
	for start := time.Now(); ; {
		t.unfinished[0], t.launch.budget = 0, uint32(min(max(budget-time.Since(start), 0), longestLaunch))
		busy, err := t.device.Do(func(s *Stream) {
			if t.launch.resume == 0 {
				s.Fill(t.claimed, 0)
			}
			s.Launch(t.kernel, t.shape, &t.launch)
		})
		t.launch.resume, progress.Busy = 1, progress.Busy+busy
		if err != nil {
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

// share takes each warp's last tile to be unfinished.
func (t *task) share() (float64, error) {
	counters := make([]uint32, t.claimed.Len()/4)
	err := t.claimed.Read(device.Bytes(counters))
	claimed := -t.shape.Grid.X * iterateBlock / t.device.Properties.WarpSize
	for _, count := range counters {
		claimed += int(count)
	}
	return min(max(float64(claimed)/float64(t.launch.tiles), 0), 0.999), err
}

func (t *task) Close() {
	for _, release := range t.releases {
		release()
	}
	t.releases = nil
}
