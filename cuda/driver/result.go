package driver

import "fmt"

// A Result is one of the driver's error codes. Test for one with errors.Is.
type Result int32

// The results that callers tell apart.
const (
	success     Result = 0
	OutOfMemory Result = 2
	NoDevice    Result = 100
	NotFound    Result = 500
	notReady    Result = 600
)

const (
	updateDriver    = "install NVIDIA driver 525 or newer"
	reinstallDriver = "reinstall the NVIDIA driver"
)

var meanings = map[Result]string{
	1:           "invalid value",
	OutOfMemory: "the GPU is out of memory",
	3:           "the driver did not start; " + reinstallDriver,
	34:          "the library is only the toolkit's stub; take its folder off the library path",
	46:          "the GPU is busy or closed to this process; see its compute mode in nvidia-smi",
	NoDevice:    "no CUDA card was found",
	101:         "no such card",
	201:         "invalid context",
	209:         "the card is too old; it takes compute capability 5.0 (GeForce GTX 750) or newer",
	214:         "the card's memory has an uncorrectable error",
	218:         "the driver could not compile a kernel",
	219:         "OpenGL does not run on this card",
	221:         "the driver's compiler is missing; " + reinstallDriver,
	222:         "the driver is too old for the kernels; " + updateDriver,
	304:         "a call to the operating system failed",
	400:         "invalid handle",
	NotFound:    "name not found",
	700:         "a kernel used an illegal address",
	701:         "the launch needs more registers than a block has; use a smaller block",
	702:         "the display's watchdog stopped a kernel",
	716:         "a kernel used a misaligned address",
	719:         "a kernel failed",
	801:         "not supported",
	803:         "the driver's library and kernel module differ; restart the computer",
	804:         "the driver's compatibility package does not suit this card; " + reinstallDriver,
	999:         "unknown error",
}

func (r Result) Error() string {
	if meaning, ok := meanings[r]; ok {
		return fmt.Sprintf("CUDA error %d: %s", r, meaning)
	}
	return fmt.Sprintf("CUDA error %d", r)
}

// Sticky reports whether r ruins the context, so that only a new process can use the card again.
func (r Result) Sticky() bool {
	return r == 214 || r == 220 || r == 700 || r == 702 || r == 709 || r == 710 || (r >= 714 && r <= 719)
}

// An Error is the failure of one call.
type Error struct {
	Call   string
	Result Result
}

func (e *Error) Error() string { return e.Call + ": " + e.Result.Error() }

func (e *Error) Unwrap() error { return e.Result }
