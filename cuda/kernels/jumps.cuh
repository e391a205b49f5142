// Leaps by the polynomials of deep.Jumps.
#pragma once

#include "plain.cuh"

constexpr int ORDER = 8, TOP_SIZE = 4;

// The twin of deep.Jump.
struct __align__(16) Jump {
  struct __align__(16) Head {
    int64_t length;
    int scaleT, scaleC, exponentZ, exponentT, exponentC, flat;
  } head;
  struct __align__(16) Terms {
    Point at[2];
  } terms[(ORDER + 1) * (ORDER + 2) / 4 + 1];

  // The coefficient of uⁱ·vʲ. The compiler merges the two loads of neighbouring terms.
  DEVICE Point term(int i, int j) const {
    int index = i == 0 && j < 2 ? j : j == 0 ? 1 + i : ORDER + i * (2 * ORDER + 1 - i) / 2 + j;
    return fetch(&terms[index / 2]).at[index % 2];
  }

  // Σ term(i, j)·v^(j − from)
  DEVICE Value row(int i, int from, Value v) const {
    Value total = constant(term(i, ORDER - i));
#pragma unroll
    for (int j = ORDER - i - 1; j >= from; j--) total = mad(total, v, term(i, j));
    return total;
  }
};

// Wider types see terms that are so many bits smaller than float does.
constexpr int EXTRA_BITS = sizeof(Real) == 4 ? 0 : 12;

DEVICE const Jump& jumpAt(const Batch& b, int index) { return static_cast<const Jump*>(b.entries)[index]; }

DEVICE int lookUp(const int* table, int last, int size) { return __ldg(table + min(max(TOP_SIZE - size, 0), last)); }

DEVICE bool curved(const Jump::Head& head, const Sample& s) { return s.size >= head.flat - 2 * EXTRA_BITS; }

// Takes a sample's first jump, which starts from t = 0.
DEVICE void open(const Batch& b, Sample& s) {
  s.place = lookUp(b.byC, b.lastC, s.size);
  const Jump& jump = jumpAt(b, s.place);
  Jump::Head head = fetch(&jump.head);
  Value offset = varying(s.offset, 1), rate = constant(jump.term(0, 1));
  if (curved(head, s)) rate = jump.row(0, 1, scaled(offset, two(b.exponent - head.scaleC)));
  int fromC = head.exponentC + b.exponent;
  s.e = max(head.exponentZ, fromC), s.n = head.length;
  s.z = mad(rate, scaled(offset, two(fromC - s.e)), scaled(jump.term(0, 0), two(head.exponentZ - s.e)));
  land(b, s);
}

DEVICE void leap(const Batch& b, Sample& s) {
  normalise(s.z, s.e);
  watch(b, s);
  if (s.mode != LEAPING) return;

  Value t = raised(s.z);
  int et = s.e * power(), size = sizeOf(valueOf(t), et), index = lookUp(b.byT, b.lastT, size);
  const Jump& jump = jumpAt(b, julia() ? index : min(index, s.place));
  Jump::Head head = fetch(&jump.head);

  // The rates at which the landing moves with t and with the offset. Most jumps need few of their terms.
  Value offset = varying(s.offset, 1), u = scaled(t, two(et - head.scaleT)), rateT, rateC = constant(jump.term(0, 1));
  bool bent = size - 2 * head.scaleT > -2 * (22 + EXTRA_BITS);
  if (!julia() && curved(head, s)) {
    Value v = scaled(offset, two(b.exponent - head.scaleC));
    rateC = jump.row(0, 1, v), rateT = jump.row(1, 0, v);
    if (bent) {
      Value higher = constant(jump.term(ORDER, 0));
#pragma unroll
      for (int i = ORDER - 1; i > 1; i--) higher = mad(higher, u, jump.row(i, 0, v));
      rateT = mad(higher, u, rateT);
    }
  } else if (bent) {
    rateT = constant(jump.term(ORDER, 0));
#pragma unroll
    for (int i = ORDER - 1; i > 0; i--) rateT = mad(rateT, u, jump.term(i, 0));
  } else {
    rateT = constant(jump.term(1, 0));
  }

  int fromT = head.exponentT + et, fromC = julia() ? NONE : head.exponentC + b.exponent;
  s.e = max(head.exponentZ, max(fromT, fromC)), s.n += head.length;
  s.z = rateT * scaled(t, two(fromT - s.e));
  if (!julia()) s.z = mad(rateC, scaled(offset, two(fromC - s.e)), s.z);
  s.z = s.z + scaled(jump.term(0, 0), two(head.exponentZ - s.e));
  land(b, s);
}
