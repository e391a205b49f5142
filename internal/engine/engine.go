// Package engine makes pictures of scenes: it chooses a device, fits the iteration limit and the colours to a view,
// and anti-aliases.
package engine

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"cardioid/cuda"
	"cardioid/internal/cpu"
	"cardioid/internal/device"
)

// A Choice says which device to use. The zero value takes a GPU if one works, and else the CPU.
type Choice struct {
	// CPU and GPU insist on one kind of device. Index is that of the GPU.
	CPU, GPU bool
	Index    int
}

// ParseChoice reads auto, cpu, cuda or cuda:N.
func ParseChoice(text string) (Choice, error) {
	switch text {
	case "auto":
		return Choice{}, nil
	case "cpu":
		return Choice{CPU: true}, nil
	case "cuda":
		return Choice{GPU: true}, nil
	}
	if number, ok := strings.CutPrefix(text, "cuda:"); ok {
		if index, err := strconv.ParseUint(number, 10, 16); err == nil {
			return Choice{GPU: true, Index: int(index)}, nil
		}
	}
	return Choice{}, errors.New("want auto, cpu, cuda or cuda:N")
}

// Options adjust an Engine. The functions may be nil, and are called from any goroutine.
type Options struct {
	// SlowFloat64 chooses number types as on a gaming card.
	SlowFloat64 bool
	// Live is for the window. Work starts on the CPU while the GPU loads, unless that was asked for by name, and
	// moves to the CPU if any GPU fails.
	Live bool
	// Card returns the index of the GPU to take if the choice is left open. Without it, that is the first.
	Card func() int
	// Notify is given a line for the user when work goes to the CPU for want of a GPU.
	Notify func(line string)
	// Changed is called when Device starts to return another device.
	Changed func()
}

// An Engine holds the device in use. Any goroutines may use it at once.
type Engine struct {
	choice  Choice
	options Options
	host    device.Device
	// loaded is closed once the GPU is open or known to be of no use.
	loaded chan struct{}

	mutex        sync.Mutex
	current, gpu device.Device
	closed       bool
}

// Open returns an engine on the chosen device. It fails only if a GPU that was asked for by name does not work.
func Open(choice Choice, options Options) (*Engine, error) {
	e := &Engine{choice: choice, options: options, host: cpu.New(), loaded: make(chan struct{})}
	e.current = e.host
	switch {
	case choice.CPU:
		close(e.loaded)
	case choice.GPU:
		if err := e.load(); err != nil {
			return nil, fmt.Errorf("%w; --device cpu does without a GPU", err)
		}
	case options.Live:
		go func() { _ = e.load() }()
	default:
		_ = e.load()
	}
	return e, nil
}

// load opens the GPU. It reports a failure itself, unless the GPU was asked for by name.
func (e *Engine) load() error {
	defer close(e.loaded)
	index := e.choice.Index
	if !e.choice.GPU && e.options.Card != nil {
		index = e.options.Card()
	}
	gpu, err := cuda.Open(index)
	e.mutex.Lock()
	closed := e.closed
	if err == nil && !closed {
		e.current, e.gpu = gpu, gpu
	}
	e.mutex.Unlock()
	switch {
	case closed && err == nil:
		return gpu.Close()
	case closed || e.choice.GPU:
	case err != nil:
		e.notify("using the CPU: " + err.Error())
	case e.options.Live:
		e.changed()
	}
	return err
}

func (e *Engine) notify(line string) {
	if e.options.Notify != nil {
		e.options.Notify(line)
	}
}

func (e *Engine) changed() {
	if e.options.Changed != nil {
		e.options.Changed()
	}
}

// Device returns the device for new work. One that it returned earlier stays open until Close.
func (e *Engine) Device() device.Device {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return e.current
}

// Loaded returns a channel that is closed once Device is the one chosen. That is at once, unless the engine is Live.
func (e *Engine) Loaded() <-chan struct{} { return e.loaded }

// Host returns the CPU.
func (e *Engine) Host() device.Device { return e.host }

// Recover is told that a call on a device failed. If it returns nil, the caller frees what it holds there and tries
// again on Device. Callers that are short of memory try smaller pieces first.
func (e *Engine) Recover(failed device.Device, err error) error {
	if failed == e.host || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if e.choice.GPU && !e.options.Live {
		return fmt.Errorf("%s failed: %w; --device cpu does without a GPU", failed.Info().ID, err)
	}
	e.mutex.Lock()
	first := e.current == failed
	e.current = e.host
	e.mutex.Unlock()
	if first {
		e.notify(fmt.Sprintf("carrying on with the CPU, because %s failed: %v", failed.Info().ID, err))
		e.changed()
	}
	return nil
}

// Close releases the devices, on which no work may be under way. It does not wait for a GPU that is still loading.
func (e *Engine) Close() error {
	e.mutex.Lock()
	gpu, failed := e.gpu, e.gpu != e.current
	e.gpu, e.closed = nil, true
	e.mutex.Unlock()
	if gpu == nil {
		return nil
	}
	if err := gpu.Close(); !failed {
		return err
	}
	return nil
}
