package cuda

import (
	"embed"
	"fmt"
	"image"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"

	"cardioid/cuda/driver"
)

//go:embed ptx/*.ptx
var ptxFiles embed.FS

// A Constant gives a value to SPECIALISED(Name) in a module's source; without one, that is 0. The driver's compiler
// folds it in, so one module serves many variants at no cost in the inner loop.
type Constant struct {
	Name  string
	Value int
}

// A Kernel is a function that is ready to launch.
type Kernel struct {
	device   *Device
	function driver.Function
	resident sync.Map // from threads to blocks
}

type module struct {
	driver.Module
	kernels sync.Map // from name to *Kernel
}

// Kernel returns an entry of the module that was compiled from kernels/MODULE.cu. The first call for a module and
// its constants loads it, which may take a moment; calls for other modules go on meanwhile.
func (d *Device) Kernel(moduleName, entry string, constants ...Constant) (kernel *Kernel, err error) {
	err = d.Use(func(driver.Context) error {
		m, err := d.module(moduleName, constants)
		if err != nil {
			return err
		}
		found, ok := m.kernels.Load(entry)
		if !ok {
			function, err := m.Function(entry)
			if err != nil {
				return err
			}
			found, _ = m.kernels.LoadOrStore(entry, &Kernel{device: d, function: function})
		}
		kernel = found.(*Kernel)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("loading the kernel %s: %w", entry, err)
	}
	return kernel, nil
}

func (d *Device) module(name string, constants []Constant) (*module, error) {
	key := name
	for _, c := range constants {
		key += " " + c.Name + "=" + strconv.Itoa(c.Value)
	}
	load, ok := d.modules.Load(key)
	if !ok {
		load, _ = d.modules.LoadOrStore(key, sync.OnceValues(func() (*module, error) {
			m, err := d.loadModule(name, constants)
			if err != nil {
				d.modules.Delete(key) // a lack of memory may pass
			}
			return m, err
		}))
	}
	return load.(func() (*module, error))()
}

func (d *Device) loadModule(name string, constants []Constant) (*module, error) {
	ptx, err := ptxFiles.ReadFile("ptx/" + name + ".ptx")
	if err != nil {
		return nil, err
	}
	loaded, err := d.context.LoadModule(specialise(string(ptx), constants))
	if err != nil {
		return nil, err
	}
	d.atClose(loaded.Unload)
	return &module{Module: loaded}, nil
}

// specialise rewrites the instructions that SPECIALISED leaves in PTX.
func specialise(ptx string, constants []Constant) string {
	for _, c := range constants {
		mark := "; // specialise " + c.Name + ";"
		ptx = strings.ReplaceAll(ptx, ", 0"+mark, ", "+strconv.Itoa(c.Value)+mark)
	}
	return ptx
}

// Resident returns how many blocks of so many threads one multiprocessor holds at once.
func (k *Kernel) Resident(threads int) (blocks int, err error) {
	if known, ok := k.resident.Load(threads); ok {
		return known.(int), nil
	}
	err = k.device.Use(func(driver.Context) (err error) {
		if blocks, err = k.function.Resident(threads); err == nil {
			k.resident.Store(threads, blocks)
		}
		return err
	})
	return blocks, err
}

// A Shape is a launch's number of blocks, and of threads in each.
type Shape struct{ Grid, Block image.Point }

// Cover returns the smallest shape of such blocks that has a thread for each point of size.
func Cover(size, block image.Point) Shape {
	return Shape{image.Pt((size.X+block.X-1)/block.X, (size.Y+block.Y-1)/block.Y), block}
}

// Line is Cover in one dimension.
func Line(threads, block int) Shape { return Cover(image.Pt(threads, 1), image.Pt(block, 1)) }

// Launch queues a kernel, unless the grid is empty. args points to a struct without Go pointers, laid out like the
// kernel's only parameter; it is copied at once.
func (s *Stream) Launch(k *Kernel, shape Shape, args any) {
	if shape.Grid.X == 0 || shape.Grid.Y == 0 {
		return
	}
	pointer := reflect.ValueOf(args)
	params := unsafe.Slice((*byte)(pointer.UnsafePointer()), pointer.Type().Elem().Size())
	s.Time(func() {
		s.Step(func(q driver.Stream) error { return q.Launch(k.function, shape.Grid, shape.Block, params) })
	})
}

// Launch runs one kernel as Stream.Launch does, waits for it, and returns its time on the card.
func (d *Device) Launch(k *Kernel, shape Shape, args any) (time.Duration, error) {
	return d.Do(func(s *Stream) { s.Launch(k, shape, args) })
}
