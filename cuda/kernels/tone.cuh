// From a sample's count to an entry of the palette.
#pragma once

#include "prelude.cuh"

constexpr int TABLE_SIZE = 4096;

struct PaletteTable {
  uint32_t srgb[TABLE_SIZE];
  float4 linear[TABLE_SIZE];
};

enum Transfer : int32_t { TRANSFER_LINEAR, TRANSFER_ROOT, TRANSFER_CUBE_ROOT, TRANSFER_LOG };

struct Tone {
  const PaletteTable* table;
  double low, perUnit, density;
  // The default transfer takes these, as float64 is slow on most cards.
  float narrowPerUnit, narrowDensity;
  float shift;
  Transfer transfer;
  uint32_t inside;
};

// These compare bits, for the same reason. A missing count also passes for inside.
DEVICE bool isInside(double count) { return (__double2hiint(count) & 0x7fffffff) >= 0x7fefffff; }
DEVICE bool isMissing(double count) { return (__double2hiint(count) & 0x7fffffff) > 0x7ff00000; }

// The count's distance from the start of the range, in units.
DEVICE float unitsOf(const Tone& tone, double count) {
  return __fmul_rn(fmaxf(float(count - tone.low), 0), tone.narrowPerUnit);
}

// The cycles of the palette up to a count, without the shift; or, if reduced, any number with the same fraction.
template <bool reduced> DEVICE float cyclesOf(const Tone& tone, double count) {
  if (tone.transfer == TRANSFER_LOG) return __fmul_rn(tone.narrowDensity, __fmul_rn(quickLog2(__fadd_rn(1, unitsOf(tone, count))), float(M_LN2)));
  double x = __dmul_rn(fmax(count - tone.low, 0.0), tone.perUnit);
  if (tone.transfer == TRANSFER_ROOT) x = sqrt(x);
  if (tone.transfer == TRANSFER_CUBE_ROOT) x = cbrt(x);
  x = __dmul_rn(x, tone.density);
  return float(reduced ? x - floor(x) : x);
}

DEVICE int entryAt(const Tone& tone, float cycles) {
  return __float2int_rd(__fadd_rn(cycles, tone.shift) * TABLE_SIZE) & (TABLE_SIZE - 1);
}

// A sample's colour, as four bytes.
DEVICE uint32_t outsideTone(const Tone& tone, double count) {
  return __ldg(&tone.table->srgb[entryAt(tone, cyclesOf<true>(tone, count))]);
}
DEVICE uint32_t toneOf(const Tone& tone, double count) { return isInside(count) ? tone.inside : outsideTone(tone, count); }
