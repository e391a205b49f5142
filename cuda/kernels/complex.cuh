// Complex numbers, alone or with their derivatives along the picture's axes (dual numbers).
#pragma once

#include "real.cuh"

template <class T> struct __align__(2 * sizeof(T)) Complex {
  T x, y;
};

#define GENERIC template <class T> DEVICE

GENERIC Complex<T> valueOf(Complex<T> a) { return a; }
GENERIC Complex<float> rough(Complex<T> a) { return {rough(a.x), rough(a.y)}; }
GENERIC Complex<T> operator+(Complex<T> a, Complex<T> b) { return {sum(a.x, b.x), sum(a.y, b.y)}; }
GENERIC Complex<T> operator-(Complex<T> a, Complex<T> b) { return {sum(a.x, -b.x), sum(a.y, -b.y)}; }
GENERIC Complex<T> operator*(Complex<T> a, Complex<T> b) {
  return {mad(a.x, b.x, -product(a.y, b.y)), mad(a.x, b.y, product(a.y, b.x))};
}
GENERIC Complex<T> mad(Complex<T> a, Complex<T> b, Complex<T> c) {
  return {mad(a.x, b.x, mad(-a.y, b.y, c.x)), mad(a.x, b.y, mad(a.y, b.x, c.y))};
}
GENERIC Complex<T> square(Complex<T> a) { return {mad(a.x, a.x, -product(a.y, a.y)), product(scaled(a.x, 2), a.y)}; }
GENERIC Complex<T> squarePlus(Complex<T> a, Complex<T> c) {
  return {mad(a.x, a.x, mad(-a.y, a.y, c.x)), mad(scaled(a.x, 2), a.y, c.y)};
}
GENERIC Complex<T> scaled(Complex<T> a, float powerOfTwo) { return {scaled(a.x, powerOfTwo), scaled(a.y, powerOfTwo)}; }
GENERIC Complex<T> mirrored(Complex<T> a, bool x, bool y) { return {x ? -a.x : a.x, y ? -a.y : a.y}; }
GENERIC Complex<T> absolute(Complex<T> a, bool x, bool y) { return {x ? absolute(a.x) : a.x, y ? absolute(a.y) : a.y}; }
// Replaces a value by one that differs from it only by a constant.
GENERIC Complex<T> moved(Complex<T>, Complex<T> value) { return value; }
// Applies a real matrix, given by its columns.
GENERIC Complex<T> mapped(Complex<T> first, Complex<T> second, Complex<T> a) {
  return {mad(first.x, a.x, product(second.x, a.y)), mad(first.y, a.x, product(second.y, a.y))};
}

// |x| + |y|, which is cheaper than the length and no more than √2 times it.
GENERIC auto extent(Complex<T> a) { return sum(absolute(leading(a.x)), absolute(leading(a.y))); }
GENERIC auto largerPart(Complex<T> a) { return larger(absolute(leading(a.x)), absolute(leading(a.y))); }
DEVICE float dot(Complex<float> a, Complex<float> b) { return mad(a.x, b.x, product(a.y, b.y)); }
GENERIC float norm(Complex<T> a) { return dot(rough(a), rough(a)); }

// A kernel that does not use a derivative leaves it to the compiler to drop.
template <class T> struct Dual {
  Complex<T> value;
  Complex<float> dx, dy;
};

template <class T, class Rule> DEVICE Dual<T> derived(Complex<T> value, Rule rule) {
  return {value, rule(&Dual<T>::dx), rule(&Dual<T>::dy)};
}
#define DERIVED(value, tangent) derived(value, [&](auto d) { return tangent; })

GENERIC Complex<T> valueOf(Dual<T> a) { return a.value; }
GENERIC Dual<T> moved(Dual<T> a, Complex<T> value) { return {value, a.dx, a.dy}; }
GENERIC Dual<T> operator+(Dual<T> a, Complex<T> b) { return moved(a, a.value + b); }
GENERIC Dual<T> operator+(Dual<T> a, Dual<T> b) { return DERIVED(a.value + b.value, a.*d + b.*d); }
GENERIC Dual<T> operator*(Dual<T> a, Dual<T> b) {
  return DERIVED(a.value * b.value, mad(a.*d, rough(b.value), rough(a.value) * (b.*d)));
}
GENERIC Dual<T> mad(Dual<T> a, Dual<T> b, Complex<T> c) { return moved(a * b, mad(a.value, b.value, c)); }
GENERIC Dual<T> mad(Dual<T> a, Dual<T> b, Dual<T> c) { return moved(a * b + c, mad(a.value, b.value, c.value)); }
GENERIC Dual<T> square(Dual<T> a) { return DERIVED(square(a.value), scaled(rough(a.value), 2) * (a.*d)); }
GENERIC Dual<T> squarePlus(Dual<T> a, Dual<T> c) {
  return DERIVED(squarePlus(a.value, c.value), mad(scaled(rough(a.value), 2), a.*d, c.*d));
}
GENERIC Dual<T> scaled(Dual<T> a, float powerOfTwo) { return DERIVED(scaled(a.value, powerOfTwo), scaled(a.*d, powerOfTwo)); }
GENERIC Dual<T> mirrored(Dual<T> a, bool x, bool y) { return DERIVED(mirrored(a.value, x, y), mirrored(a.*d, x, y)); }
GENERIC Dual<T> absolute(Dual<T> a, bool x, bool y) { return mirrored(a, x && negative(a.value.x), y && negative(a.value.y)); }
GENERIC Dual<T> mapped(Complex<T> first, Complex<T> second, Dual<T> a) {
  return DERIVED(mapped(first, second, a.value), mapped(rough(first), rough(second), a.*d));
}
