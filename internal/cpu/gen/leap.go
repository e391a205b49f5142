package main

import (
	"cardioid/internal/deep"
	"cardioid/internal/lane"
)

// A leap is a vector of orbits from Leaping.
type leap struct {
	orbits
	// Each orbit that is present is in at most one of these masks, and in neither once it has landed.
	leaping, ended lane.Var
}

// leaps repeats a turn while enough lanes are leaping, and then sends each orbit on. The most turns bound the time
// between two looks at the clock.
func (j job) leaps(mostTurns int, prepare func(l leap) (turn func())) {
	j.drain("Leaping", func(o orbits, present lane.Value) {
		o.hold("E", "Place")
		o.holdWatched()
		l := leap{o, j.Var(present), j.Var(present.Xor(present))}
		turn, turns, began := prepare(l), j.Counter(mostTurns), present.Count()
		j.Loop(func() {
			if j.variant == again {
				l.end(l.leaping.AndNot(o.unfinished()))
			} else {
				o.mark(l.leaping.Value, o.leapState)
			}
			turn()
			turns.Set(turns.Sub(1))
			j.BreakIf(turns.Equal(0))
			j.BreakIf(l.leaping.Count().Mul(3).Less(began.Add(began)))
		})
		o.sendAny("Ended", l.ended.Value)
		o.sendAny("Stepping", present.AndNot(l.leaping.Or(l.ended)))
		o.sendAny("Leaping", l.leaping.Value)
	})
}

// end takes the orbits of a mask out of the leap.
func (l leap) end(mask lane.Value) {
	l.ended.Set(l.ended.Or(mask))
	l.leaping.Set(l.leaping.AndNot(mask))
}

// start watches the orbits of a mask as they leap from z, which is normal.
func (l leap) start(mask lane.Value, z wide) {
	if l.variant == again {
		// Only the Mandelbrot set's z₀ is 0, and that is no part of an orbit.
		l.observe(mask.And(z.e.Greater(deep.None)), visit{z, l.steps, false})
	} else {
		l.end(l.watch(mask, z, l.leapState))
	}
}

func (l leap) steps() lane.Value { return l.get("N") }

// land puts the orbits of a mask at w. They go back to plain steps, unless they are close to 0 again.
func (l leap) land(mask lane.Value, z variable, w wide) {
	kind := z.x.Kind()
	unit := w.e.PowerOfTwo(kind)
	near := w.m.value().scaled(unit).norm().Less(l.rule("NearNorm"))
	z.setWhere(mask, w.m.scaled(near.Select(1, unit)))
	l.column("E").SetWhere(mask, w.e)
	l.leaping.Set(l.leaping.AndNot(mask.AndNot(near)))
}
