package engine

import (
	"errors"

	"cardioid/cuda"
	"cardioid/internal/device"
)

func openGPU(index int) (device.Device, error) {
	card, err := cuda.Open(index)
	if err != nil {
		return nil, err
	}
	if d, ok := any(card).(device.Device); ok {
		return d, nil
	}
	return nil, errors.Join(errors.New("the GPU cannot iterate yet"), card.Close())
}
