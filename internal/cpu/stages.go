package cpu

import (
	"cardioid/internal/cpu/layout"
	"cardioid/internal/cpu/loops"
	"cardioid/internal/device"
)

// A stage is a kernel that works on a job's queues.
type stage[T layout.Real] = loops.Kernel[layout.Job[T]]

// stages are the kernels that take a sample from its position to its results. Those not needed are left out.
type stages[T layout.Real] struct{ begin, step, sprint, leap, finish stage[T] }

// A numberType holds what there is once for each type.
type numberType[T layout.Real] struct {
	// Each method has its stages without and with channels.
	direct, jumps, skips [2]stages[T]
	jobs                 shelf[layout.Job[T]]
}

var (
	float32s = &numberType[float32]{
		direct: [2]stages[float32]{
			{begin: loops.BeginDirect32, step: loops.StepDirect32, sprint: loops.SprintDirect32, finish: loops.Finish32},
			{begin: loops.BeginDetailed32, step: loops.StepDetailed32, sprint: loops.SprintDetailed32, finish: loops.FinishDetailed32},
		},
		jumps: [2]stages[float32]{
			{begin: loops.OpenJumps32, step: loops.Step32, leap: loops.Jump32, finish: loops.Finish32},
			{begin: loops.OpenJumpsDetailed32, step: loops.StepDetailed32, leap: loops.JumpDetailed32, finish: loops.FinishDetailed32},
		},
		skips: [2]stages[float32]{
			{begin: loops.OpenSkips32, step: loops.Step32, leap: loops.Follow32, finish: loops.Finish32},
			{begin: loops.OpenSkipsDetailed32, step: loops.StepDetailed32, leap: loops.FollowDetailed32, finish: loops.FinishDetailed32},
		},
	}
	float64s = &numberType[float64]{
		direct: [2]stages[float64]{
			{begin: loops.BeginDirect64, step: loops.StepDirect64, sprint: loops.SprintDirect64, finish: loops.Finish64},
			{begin: loops.BeginDetailed64, step: loops.StepDetailed64, sprint: loops.SprintDetailed64, finish: loops.FinishDetailed64},
		},
		jumps: [2]stages[float64]{
			{begin: loops.OpenJumps64, step: loops.Step64, leap: loops.Jump64, finish: loops.Finish64},
			{begin: loops.OpenJumpsDetailed64, step: loops.StepDetailed64, leap: loops.JumpDetailed64, finish: loops.FinishDetailed64},
		},
		skips: [2]stages[float64]{
			{begin: loops.OpenSkips64, step: loops.Step64, leap: loops.Follow64, finish: loops.Finish64},
			{begin: loops.OpenSkipsDetailed64, step: loops.StepDetailed64, leap: loops.FollowDetailed64, finish: loops.FinishDetailed64},
		},
	}
)

func (n *numberType[T]) stagesOf(p *device.Program) stages[T] {
	method, detail := &n.direct, min(p.Channels, 1)
	if p.Jumps != nil {
		method = &n.jumps
	} else if p.Skips != nil {
		method = &n.skips
	}
	s := method[detail]
	if p.Near == 0 {
		// Once it has landed, the orbit never leaps again.
		s.step, s.sprint = n.direct[detail].step, n.direct[detail].sprint
	}
	return s
}
