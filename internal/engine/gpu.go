package engine

import (
	"cardioid/cuda"
	"cardioid/internal/device"
)

func openGPU(index int) (device.Device, error) {
	card, err := cuda.Open(index)
	if err != nil {
		return nil, err
	}
	return card, nil
}
