// One step of any formula. Go fixes power, folds and julia when it loads the module.
#pragma once

#include "complex.cuh"

// The bits of scene.Folds.
enum Fold { ABS_RE = 1, ABS_IM = 2, NEGATE_IM = 4, ABS_RE_AFTER = 8, ABS_IM_AFTER = 16 };
DEVICE bool folds(int mask) { return SPECIALISED(folds) & mask; }
DEVICE int power() { return SPECIALISED(power); }
DEVICE bool julia() { return SPECIALISED(julia); }

// z^p by squaring, for powers 1 to 8.
template <class Z> DEVICE Z raised(Z z, int p) {
  Z w = p == 1 ? z : square(z);
  if (p == 3 || p == 6 || p == 7) w = w * z;
  if (p >= 4) w = square(w);
  if (p == 5 || p == 7) w = w * z;
  if (p == 8) w = square(w);
  return w;
}

template <class Z> DEVICE Z raised(Z z) { return raised(z, power()); }

template <class T> DEVICE Dual<T> raised(Dual<T> z) {
  Complex<float> rate = scaled(raised(rough(z.value), power() - 1), power());
  return DERIVED(raised(z.value), rate * (z.*d));
}

template <class Z> DEVICE Z foldedBefore(Z z) { return mirrored(absolute(z, folds(ABS_RE), folds(ABS_IM)), false, folds(NEGATE_IM)); }

template <class Z> DEVICE Z foldedAfter(Z z) { return absolute(z, folds(ABS_RE_AFTER), folds(ABS_IM_AFTER)); }

// A step without its c.
template <class Z> DEVICE Z powerOf(Z z) { return foldedAfter(raised(foldedBefore(z))); }

template <class Z> DEVICE Z quadraticStep(Z z, Z c) {
  z = foldedBefore(z);
  return folds(ABS_RE_AFTER | ABS_IM_AFTER) ? foldedAfter(square(z)) + c : squarePlus(z, c);
}

template <class Z> DEVICE Z step(Z z, Z c) { return power() == 2 ? quadraticStep(z, c) : powerOf(z) + c; }

// The extent at which z has escaped: |z| is then at least 128, and the eighth power of any smaller z has a norm that
// fits a float.
constexpr float FAR = 182;

// The period of the component of z² + c that holds c, if it is one of the two largest, else 0.
template <class T> DEVICE int largeComponent(Complex<T> c) {
  Complex<T> fromCusp{sum(c.x, T{-0.25f}), c.y}, fromDisc{sum(c.x, T{1}), c.y};
  T height = product(c.y, c.y), q = mad(fromCusp.x, fromCusp.x, height);
  if (negative(mad(q, sum(q, fromCusp.x), scaled(height, -0.25f)))) return 1;
  return negative(mad(fromDisc.x, fromDisc.x, sum(height, T{-0.0625f}))) ? 2 : 0;
}
