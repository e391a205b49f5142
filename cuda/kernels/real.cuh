// The number types: float, double, and Pair for cards whose double is slow. Every rounding is spelt out.
#pragma once

#include "prelude.cuh"

// A Pair is hi + lo, where lo holds what rounding hi left out: about 46 bits in all.
struct __align__(8) Pair {
  float hi, lo;
};

// 2^e, flushed to 0 below the range of float and held at its top.
DEVICE float two(int e) { return __int_as_float(min(max(e + 127, 0), 254) << 23); }

// ⌊log₂ x⌋ for x above 0, and -127 for 0.
DEVICE int exponent(float x) { return (__float_as_int(x) >> 23) - 127; }

// The exponent of 0.
constexpr int NONE = -(1 << 26);

DEVICE float rough(float a) { return a; }
DEVICE float sum(float a, float b) { return __fadd_rn(a, b); }
DEVICE float mad(float a, float b, float c) { return __fmaf_rn(a, b, c); }
DEVICE float product(float a, float b) { return __fmul_rn(a, b); }
DEVICE float scaled(float a, float powerOfTwo) { return __fmul_rn(a, powerOfTwo); }
DEVICE float absolute(float a) { return fabsf(a); }
DEVICE bool negative(float a) { return a < 0; }
DEVICE float leading(float a) { return a; }
DEVICE float larger(float a, float b) { return fmaxf(a, b); }

DEVICE float rough(double a) { return a; }
DEVICE double sum(double a, double b) { return __dadd_rn(a, b); }
DEVICE double mad(double a, double b, double c) { return __fma_rn(a, b, c); }
DEVICE double product(double a, double b) { return __dmul_rn(a, b); }
DEVICE double scaled(double a, float powerOfTwo) { return __dmul_rn(a, powerOfTwo); }
DEVICE double absolute(double a) { return fabs(a); }
DEVICE bool negative(double a) { return a < 0; }
DEVICE double leading(double a) { return a; }
DEVICE double larger(double a, double b) { return a > b ? a : b; }

DEVICE Pair operator-(Pair a) { return {-a.hi, -a.lo}; }
DEVICE float rough(Pair a) { return a.hi; }
// The number that is quickest to compare.
DEVICE float leading(Pair a) { return a.hi; }
DEVICE Pair renormalised(float hi, float lo) {
  float total = sum(hi, lo);
  return {total, sum(lo, sum(hi, -total))};
}
DEVICE Pair sum(Pair a, Pair b) {
  float hi = sum(a.hi, b.hi), fromB = sum(hi, -a.hi);
  float lost = sum(sum(a.hi, sum(fromB, -hi)), sum(b.hi, -fromB));
  return renormalised(hi, sum(lost, sum(a.lo, b.lo)));
}
DEVICE Pair product(Pair a, Pair b) {
  float hi = product(a.hi, b.hi);
  return {hi, mad(a.hi, b.lo, mad(a.lo, b.hi, mad(a.hi, b.hi, -hi)))};
}
DEVICE Pair mad(Pair a, Pair b, Pair c) { return sum(product(a, b), c); }
DEVICE Pair scaled(Pair a, float powerOfTwo) { return {product(a.hi, powerOfTwo), product(a.lo, powerOfTwo)}; }
DEVICE bool negative(Pair a) { return a.hi < 0; }
DEVICE Pair absolute(Pair a) { return negative(a) ? -a : a; }
DEVICE Pair larger(Pair a, Pair b) { return sum(a.hi, -b.hi) > sum(b.lo, -a.lo) ? a : b; }
