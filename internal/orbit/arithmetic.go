package orbit

import (
	"math/big"
	"math/bits"
	"runtime"
	"sync"

	"cardioid/internal/orbit/layout"
)

// instructions names a level of the processor's instructions. Each includes those before it.
type instructions int

const (
	portable instructions = iota
	// adx has MULX, ADCX and ADOX, and FMA.
	adx
	// ifma has AVX-512 with IFMA and VBMI.
	ifma
)

func (s instructions) String() string { return [...]string{"portable", "adx", "ifma"}[s] }

// parallelLimbs is the size from which a product takes far longer than waking a core for it.
const parallelLimbs = 500

// arithmetic raises complex numbers to powers, without allocating below parallelLimbs.
type arithmetic struct {
	set instructions
	// result, sums and rest are the upper limbs of room.
	room               [3]pair
	result, sums, rest pair
	multipliers        [3]multiplier
}

// newArithmetic allocates for a greatest precision, and gives the pairs memory of that size, holding 0.
func newArithmetic(set instructions, limbs int, pairs ...*pair) arithmetic {
	a := arithmetic{set: set}
	pairs = append(pairs, &a.room[0], &a.room[1], &a.room[2])
	multipliers := 1
	if limbs >= parallelLimbs && runtime.GOMAXPROCS(0) > 1 {
		multipliers = len(a.multipliers)
	}
	memory := make(number, padding+(2*len(pairs)+3*multipliers)*(limbs+padding))
	next := func() number {
		n := memory[padding : padding+limbs]
		memory = memory[padding+limbs:]
		return n
	}
	for _, p := range pairs {
		p.x, p.y = next(), next()
	}
	for i := range multipliers {
		a.multipliers[i] = multiplier{set: set, a: next(), b: next(), product: next()}
	}
	return a
}

// raise returns z^power, which is valid until the next call. Numbers go by their addresses here, as copying their
// slices took longer than a short product does.
func (a *arithmetic) raise(z *pair, power int) *pair {
	w, sums, rest := &a.result, &a.sums, &a.rest
	if n := len(z.x); n != len(w.x) {
		*w, *sums, *rest = a.room[0].top(n), a.room[1].top(n), a.room[2].top(n)
	}
	base := z
	for bit := bits.Len(uint(power)) - 2; bit >= 0; bit-- {
		a.add(sums.x, base.x, base.y)
		a.subtract(sums.y, base.x, base.y)
		a.multiply(job{&rest.x, &sums.x, &sums.y, 0}, job{&rest.y, &base.x, &base.y, 1})
		if power>>bit&1 == 0 {
			w, rest = rest, w
		} else {
			// Three products do for a complex one.
			a.add(sums.x, rest.x, rest.y)
			a.add(sums.y, z.x, z.y)
			a.multiply(job{&w.y, &sums.x, &sums.y, 0}, job{&rest.x, &rest.x, &z.x, 0}, job{&rest.y, &rest.y, &z.y, 0})
			a.subtract(w.x, rest.x, rest.y)
			a.subtract(w.y, w.y, rest.x)
			a.subtract(w.y, w.y, rest.y)
		}
		base = w
	}
	return w
}

// A job sets z to a·b·2^doublings. z may be a or b.
type job struct {
	z, a, b   *number
	doublings uint
}

// multiply does jobs that do not depend on each other.
func (a *arithmetic) multiply(jobs ...job) {
	if len(*jobs[0].z) < parallelLimbs || a.multipliers[1].a == nil {
		for _, j := range jobs {
			a.multipliers[0].do(j)
		}
		return
	}
	var others sync.WaitGroup
	for i, j := range jobs {
		others.Go(func() { a.multipliers[i].do(j) })
	}
	others.Wait()
}

// A multiplier holds the memory for one product at a time.
type multiplier struct {
	set           instructions
	a, b, product number
	whole         big.Int
	digits        []uint64
}

func (m *multiplier) do(j job) {
	product := m.product.top(len(*j.z))
	sign := j.a.sign() ^ j.b.sign()
	m.upperHalf(product, *j.a, *j.b)
	var below uint64
	shift := (layout.IntegerBits + j.doublings) & 63
	z := (*j.z)[:len(product)]
	for i, limb := range product {
		z[i] = (limb<<shift | below) ^ sign
		below = limb >> (-shift & 63)
	}
}

// magnitudes returns |a| and |b|.
func (m *multiplier) magnitudes(a, b number) (number, number) {
	absA, absB := m.a.top(len(a)), m.b.top(len(a))
	b, absB = b[:len(a)], absB[:len(a)]
	signA, signB := a.sign(), b.sign()
	for i := range absA[:len(a)] {
		absA[i], absB[i] = a[i]^signA, b[i]^signB
	}
	return absA, absB
}

// portableUpperHalf sets z to the upper half of |a·b|. It forms all of the product, by Karatsuba's method if that pays.
func (m *multiplier) portableUpperHalf(z, a, b number) {
	a, b = m.magnitudes(a, b)
	var x, y big.Int
	whole := m.whole.Mul(x.SetBits(a.words()), y.SetBits(b.words())).Bits()
	clear(z[copy(z.words(), whole[min(len(z), len(whole)):]):])
}

func portableAdd(z, a, b number) {
	var carry uint64
	for i := range z {
		z[i], carry = bits.Add64(a[i], b[i], carry)
	}
}

func portableSubtract(z, a, b number) {
	var borrow uint64
	for i := range z {
		z[i], borrow = bits.Sub64(a[i], b[i], borrow)
	}
}
