package explorer

import (
	"slices"
	"time"

	"cardioid/internal/scene"
)

// A place is a scene, and for a Julia set the way back.
type place struct {
	scene.Scene
	// seeds is the view of the set of all seeds, from which the Julia set was entered. Nil stands for its home.
	seeds *scene.View
	// held says that the user has fixed the colours' range.
	held bool
}

// present returns the place that is on the screen.
func (e *Explorer) present() place {
	p := e.place
	if p.View = e.camera.View(); e.camera.Travelling() {
		p.Period = 0
		p.release()
	}
	return p
}

// goal returns the place in which the present move will end.
func (e *Explorer) goal() place {
	p := e.place
	p.View = e.camera.Goal()
	return p
}

// release lets colours that were fitted to one view follow the next. A range that starts at 0 suits any view.
func (p *place) release() {
	if r := p.Coloring.Range; r != nil && r.Low > 0 && !p.held {
		p.Coloring.Range = nil
	}
}

// restore goes to a place at once, and stops whatever would lead away from it.
func (e *Explorer) restore(p place) {
	e.place, e.pilot, e.animation.running, e.drag = p, nil, false, drag{}
	e.camera.Jump(p.View)
	e.jobs.cancel(searching)
}

// visit goes to a scene from outside. Nothing of the last one carries over.
func (e *Explorer) visit(s scene.Scene) {
	e.remember(once)
	e.restore(place{Scene: s})
	e.cycling = false
}

// move must be called before the user moves the view.
func (e *Explorer) move(gesture string) {
	if e.pilot != nil || e.camera.Travelling() {
		e.camera.Jump(e.camera.View())
	}
	e.remember(gesture)
	e.pilot, e.place.Period = nil, 0
	e.place.release()
	e.jobs.cancel(searching)
}

// set gives a key of the scene the value in a text, or says what is wrong with it.
func (e *Explorer) set(gesture, key, text string) bool {
	from := e.goal()
	s, err := from.With(key, text)
	if err != nil {
		e.complain(err)
		return false
	}
	e.remember(gesture)
	to := from
	to.Scene = s
	switch {
	case s.Formula != from.Formula || s.Power != from.Power:
		to.View, to.seeds = s.Home(), nil
		if s.Julia != nil {
			e.animation.restart(to.Scene)
		}
	case s.SameFractal(from.Scene) && s.View.Equal(from.View):
		e.place = to
		return true
	}
	running := e.animation.running && key != "julia"
	to.release()
	e.restore(to)
	e.animation.running = running
	return true
}

// recolor returns the colouring, to be changed as a step of a gesture.
func (e *Explorer) recolor(gesture string) *scene.Coloring {
	e.remember(gesture)
	return &e.place.Coloring
}

const (
	// once is the gesture of a change that is undone by itself.
	once = ""
	// gesturePause ends a gesture that has no end of its own, such as a run of wheel steps.
	gesturePause = 600 * time.Millisecond
	maxHistory   = 5000
)

// history holds the places from before each gesture, and those that were undone.
type history struct {
	undo, redo []place
	gesture    string
	until      time.Time
}

// remember must be called before each change. The steps of one gesture are undone together.
func (e *Explorer) remember(gesture string) {
	h := &e.history
	if gesture == once || gesture != h.gesture || e.now.After(h.until) && !e.ui.Dragging() {
		if len(h.undo) == maxHistory {
			h.undo = slices.Delete(h.undo, 0, 1)
		}
		h.undo, h.redo = append(h.undo, e.goal()), nil
	}
	h.gesture, h.until = gesture, e.now.Add(gesturePause)
}

func (e *Explorer) undo() { e.retrace(&e.history.undo, &e.history.redo, "Nothing to undo") }

func (e *Explorer) redo() { e.retrace(&e.history.redo, &e.history.undo, "Nothing to redo") }

// retrace goes to the last place in one list that differs from the present one, which it adds to the other.
func (e *Explorer) retrace(from, to *[]place, otherwise string) {
	e.history.gesture = once
	for here := e.goal(); len(*from) > 0; {
		p := (*from)[len(*from)-1]
		if *from = (*from)[:len(*from)-1]; !p.Equal(here.Scene) {
			*to = append(*to, here)
			e.restore(p)
			e.cycling = false
			return
		}
	}
	e.say(otherwise)
}
