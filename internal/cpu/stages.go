package cpu

import (
	"cardioid/internal/cpu/layout"
	"cardioid/internal/cpu/loops"
	"cardioid/internal/device"
)

// A stage is a kernel that works on a job's queues.
type stage[T layout.Real] = loops.Kernel[layout.Job[T]]

// stages are the kernels that take a sample from its position to its results. Those not needed are left out.
type stages[T layout.Real] struct {
	begin, step, sprint, pass, leap, finish stage[T]
	// These are the stages of a review.
	recall, stepAgain, leapAgain stage[T]
}

// A numberType holds what there is once for each type.
type numberType[T layout.Real] struct {
	// Each method has its stages without and with slopes.
	direct, jumps, skips                      [2]stages[T]
	recall, stepAgain, jumpAgain, followAgain stage[T]
	reviews                                   shelf[layout.Review[T]]
	jobs                                      shelf[layout.Job[T]]
}

var (
	float32s = &numberType[float32]{
		direct: [2]stages[float32]{
			{begin: loops.BeginDirect32, step: loops.StepDirect32, sprint: loops.SprintDirect32, finish: loops.Finish32},
			{begin: loops.BeginSloped32, step: loops.StepSloped32, sprint: loops.SprintSloped32, finish: loops.FinishSloped32},
		},
		jumps: [2]stages[float32]{
			{begin: loops.OpenJumps32, step: loops.Step32, leap: loops.Jump32, finish: loops.Finish32},
			{begin: loops.OpenJumpsSloped32, step: loops.StepSloped32, leap: loops.JumpSloped32, finish: loops.FinishSloped32},
		},
		skips: [2]stages[float32]{
			{begin: loops.OpenSkips32, step: loops.Step32, pass: loops.Pass32, leap: loops.Follow32, finish: loops.Finish32},
			{begin: loops.OpenSkipsSloped32, step: loops.StepSloped32, pass: loops.PassSloped32, leap: loops.FollowSloped32, finish: loops.FinishSloped32},
		},
		recall: loops.Recall32, stepAgain: loops.StepAgain32, jumpAgain: loops.JumpAgain32, followAgain: loops.FollowAgain32,
	}
	float64s = &numberType[float64]{
		direct: [2]stages[float64]{
			{begin: loops.BeginDirect64, step: loops.StepDirect64, sprint: loops.SprintDirect64, finish: loops.Finish64},
			{begin: loops.BeginSloped64, step: loops.StepSloped64, sprint: loops.SprintSloped64, finish: loops.FinishSloped64},
		},
		jumps: [2]stages[float64]{
			{begin: loops.OpenJumps64, step: loops.Step64, leap: loops.Jump64, finish: loops.Finish64},
			{begin: loops.OpenJumpsSloped64, step: loops.StepSloped64, leap: loops.JumpSloped64, finish: loops.FinishSloped64},
		},
		skips: [2]stages[float64]{
			{begin: loops.OpenSkips64, step: loops.Step64, pass: loops.Pass64, leap: loops.Follow64, finish: loops.Finish64},
			{begin: loops.OpenSkipsSloped64, step: loops.StepSloped64, pass: loops.PassSloped64, leap: loops.FollowSloped64, finish: loops.FinishSloped64},
		},
		recall: loops.Recall64, stepAgain: loops.StepAgain64, jumpAgain: loops.JumpAgain64, followAgain: loops.FollowAgain64,
	}
)

func (n *numberType[T]) stagesOf(p *device.Program) stages[T] {
	method, leapAgain, detail := &n.direct, n.jumpAgain, min(p.Channels&device.Slope, 1)
	if p.Jumps != nil {
		method = &n.jumps
	} else if p.Skips != nil {
		method, leapAgain = &n.skips, n.followAgain
	}
	s := method[detail]
	s.recall, s.stepAgain, s.leapAgain = n.recall, n.stepAgain, leapAgain
	if p.Near == 0 {
		// Once it has landed, the orbit never leaps again.
		s.step, s.sprint = n.direct[detail].step, n.direct[detail].sprint
	}
	return s
}
