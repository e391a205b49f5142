package cuda

import (
	"fmt"
	"image"
	"os"
	"strconv"

	"cardioid/cuda/driver"
	"cardioid/internal/device"
)

// DriverVariable names the environment variable that may hold the path of the driver's library.
const DriverVariable = "CARDIOID_CUDA_DRIVER"

// ExpectStreams tells a driver that is yet to start how many streams will be busy at once, unless the user has. It
// takes about 10 ms over each of its eight channels to the card, and streams that share one may wait for each other.
func ExpectStreams(count int) {
	const variable = "CUDA_DEVICE_MAX_CONNECTIONS"
	if os.Getenv(variable) == "" {
		_ = os.Setenv(variable, strconv.Itoa(count))
	}
}

// Properties describes a card.
type Properties struct {
	Index int
	Name  string
	// Major and Minor are the compute capability.
	Major, Minor int
	// DriverVersion is the newest CUDA version that the driver runs, as 1000·major + 10·minor.
	DriverVersion int
	// Memory and RowAlignment, which is the best multiple for the pitch of rows, are in bytes.
	Memory, RowAlignment int

	Multiprocessors, ThreadsPerMultiprocessor, WarpSize int
	// ThreadsPerBlock, MaxBlock and MaxGrid bound a launch.
	ThreadsPerBlock   int
	MaxBlock, MaxGrid image.Point

	// Float64Ratio says how many times slower float64 is than float32.
	Float64Ratio int
	// Watchdog is set if a display limits the length of a launch.
	Watchdog bool
}

// pairCost is about how many float32 operations a pair of them takes for one of float64.
const pairCost = 8

// Info returns the part of p that every device has.
func (p Properties) Info() device.Info {
	return device.Info{ID: fmt.Sprintf("cuda:%d", p.Index), Name: p.Name, GPU: true, SlowFloat64: p.Float64Ratio > pairCost}
}

// List describes every card without opening any. It returns at least one, or an error that says why there is none.
func List() ([]Properties, error) {
	library, count, err := load(os.Getenv(DriverVariable))
	if err != nil {
		return nil, err
	}
	cards := make([]Properties, count)
	for i := range cards {
		if _, cards[i], err = describe(library, i); err != nil {
			return nil, err
		}
	}
	return cards, nil
}

// load returns the driver and its number of cards, which is not 0.
func load(path string) (*driver.Library, int, error) {
	library, err := driver.Load(path)
	if err != nil {
		return nil, 0, err
	}
	count, err := library.Count()
	if err == nil && count == 0 {
		err = driver.NoDevice
	}
	return library, count, err
}

func describe(library *driver.Library, index int) (card driver.Device, p Properties, err error) {
	p.Index = index
	if card, err = library.Device(index); err != nil {
		return card, p, err
	}
	if p.DriverVersion, err = library.Version(); err != nil {
		return card, p, err
	}
	if p.Name, err = card.Name(); err != nil {
		return card, p, err
	}
	if p.Memory, err = card.TotalMemory(); err != nil {
		return card, p, err
	}
	var watchdog int
	for attribute, value := range map[driver.Attribute]*int{
		driver.ComputeMajor: &p.Major, driver.ComputeMinor: &p.Minor, driver.TextureAlignment: &p.RowAlignment,
		driver.Multiprocessors: &p.Multiprocessors, driver.MaxThreadsPerMultiprocessor: &p.ThreadsPerMultiprocessor,
		driver.WarpSize: &p.WarpSize, driver.MaxThreadsPerBlock: &p.ThreadsPerBlock,
		driver.MaxBlockX: &p.MaxBlock.X, driver.MaxBlockY: &p.MaxBlock.Y,
		driver.MaxGridX: &p.MaxGrid.X, driver.MaxGridY: &p.MaxGrid.Y,
		driver.Float64Ratio: &p.Float64Ratio, driver.Watchdog: &watchdog,
	} {
		if *value, err = card.Attribute(attribute); err != nil {
			return card, p, err
		}
	}
	p.Watchdog = watchdog != 0
	return card, p, nil
}
