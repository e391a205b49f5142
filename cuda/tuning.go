package cuda

import (
	"fmt"
	"os"
)

var tuning = struct {
	refillAt, leapWeight int32
	blocks               int
}{14, 6, 32}

func init() {
	if text := os.Getenv("CARDIOID_TUNE"); text != "" {
		_, _ = fmt.Sscan(text, &tuning.refillAt, &tuning.leapWeight, &tuning.blocks)
	}
}
