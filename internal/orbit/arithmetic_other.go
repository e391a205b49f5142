//go:build !amd64

package orbit

const bestInstructions = portable

func (*arithmetic) add(z, a, b number)         { portableAdd(z, a, b) }
func (*arithmetic) subtract(z, a, b number)    { portableSubtract(z, a, b) }
func (m *multiplier) upperHalf(z, a, b number) { m.portableUpperHalf(z, a, b) }

func (o *Orbit) squareSteps([]Value) int {
	o.step(nil)
	return 1
}

func presentInstructions() instructions { return portable }
