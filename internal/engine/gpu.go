package engine

import (
	"errors"

	"cardioid/internal/device"
)

func openGPU(int) (device.Device, error) { return nil, errors.New("no CUDA driver") }
