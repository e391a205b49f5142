package lane

import "math"

// format returns the place of the exponent in a float's high bits, and its bias.
func (k Kind) format() (shift, bias int) {
	if k == Float64 {
		return 20, 1023
	}
	return 23, 127
}

// Exponent returns ⌊log₂ v⌋ as an Int32, for a float that is not negative. For 0 it returns LeastExponent.
func (v Value) Exponent() Value {
	shift, bias := v.Kind().format()
	return v.HighBits().ShiftRight(shift).Sub(bias)
}

// LeastExponent returns the Exponent of 0.
func (k Kind) LeastExponent() int {
	_, bias := k.format()
	return -bias
}

// PowerOfTwo returns 2^v for an Int32. It is 0 below the kind's range, and the greatest power above it.
func (v Value) PowerOfTwo(kind Kind) Value {
	shift, bias := kind.format()
	return v.Add(bias).Max(0).Min(2 * bias).ShiftLeft(shift).FromHighBits(kind)
}

// Polynomial returns c₀ + c₁·v + c₂·v² and so on, for two or more coefficients.
func (v Value) Polynomial(coefficients ...float64) Value {
	last := len(coefficients) - 1
	sum := v.MulAdd(coefficients[last], coefficients[last-1])
	for i := last - 2; i >= 0; i-- {
		sum = sum.MulAdd(v, coefficients[i])
	}
	return sum
}

// Log2 returns log₂ v for a positive, finite Float32, to within a few roundings.
func (v Value) Log2() Value {
	// v = 2^whole·m with m between √½ and √2; then ln m = 2·artanh(s), whose series is short.
	whole := v.HighBits().Sub(int(math.Float32bits(math.Sqrt2 / 2))).ShiftRight(23)
	m := v.HighBits().Sub(whole.ShiftLeft(23)).FromHighBits(Float32)
	s := m.Sub(1).Div(m.Add(1))
	const scale = 2 / math.Ln2
	return s.Mul(s).Polynomial(scale, scale/3, scale/5, scale/7).MulAdd(s, whole.To(Float32))
}

// Exp2 returns 2^v for a Float32, to within a few roundings.
func (v Value) Exp2() Value {
	whole := v.Add(0.5).Floor()
	series := []float64{1}
	for n := 1; n <= 6; n++ {
		series = append(series, series[n-1]*math.Ln2/float64(n))
	}
	return v.Sub(whole).Polynomial(series...).Mul(whole.To(Int32).PowerOfTwo(Float32))
}

// InversePowerOfTwo returns 2^−v for an Int32 that is the Exponent of a float, other than the greatest.
func (v Value) InversePowerOfTwo(kind Kind) Value {
	shift, bias := kind.format()
	return v.k.Const(Int32, float64(bias)).Sub(v).ShiftLeft(shift).FromHighBits(kind)
}
