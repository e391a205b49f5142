package bench

import (
	"fmt"
	"strings"
	"testing"
)

func TestFlightFiguresRunFromTheFirstPictureToTheGoal(t *testing.T) {
	flights, err := Flights([]string{"seahorse-1e12"}, 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	var trace strings.Builder
	for i := range 120 {
		zoom, sharp := "2", 1.0
		if i < 10 {
			sharp = 0
		} else if i%4 == 0 {
			sharp = 0.99
		}
		if i >= 109 {
			zoom = flights[0].Scene.Text("zoom")
		}
		fmt.Fprintf(&trace, `{"t":%g,"frame_ms":%d,"zoom":%q,"sharp":%g,"device":"cpu","size":"4x3","frames":"copy"}`+"\n", 0.02*float64(i), i, zoom, sharp)
	}
	frames, err := flights[0].follow(strings.NewReader(trace.String()))
	if err != nil {
		t.Fatal(err)
	}
	const want = "| seahorse-1e12 | 4 | 100 | 60.0 | 109.0 | 20.0 | 75.0% | 100% | 1e12 | cpu, 4x3, copy |"
	if got := flights[0].Row(frames); got != want {
		t.Errorf("got %s\nnot %s", got, want)
	}
}
