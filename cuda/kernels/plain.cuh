// Plain steps, in the kernel's own number type.
#pragma once

#include "watch.cuh"

DEVICE bool escaped(Point z) { return !(extent(z) < FAR); }

DEVICE Value parameter(const Batch& b, const Sample& s) { return julia() ? constant(b.seed) : varying(s.c, b.unit); }

#if METHOD == DIRECT && !DETAIL

// A sprint tests for escape only every fourth stride, and leaves the three before behind, so that the first escaped
// one can be picked out later. A stride is as long as it can be without overflowing from just inside FAR.
struct Trail {
  Point strides[3];
};

DEVICE int strideLength() { return power() == 2 ? 3 : 1; }

DEVICE Point stride(Point z, Point c) {
  return power() == 2 ? quadraticStep(quadraticStep(quadraticStep(z, c), c), c) : step(z, c);
}

// Returns whether the orbit goes on.
DEVICE bool sprint(Sample& s, Point c, Trail& trail) {
#pragma unroll
  for (Point& left : trail.strides) left = s.z = stride(s.z, c);
  s.z = stride(s.z, c);
  s.n += 4 * strideLength();
  if (escaped(s.z)) s.mode = ESCAPED;
  return s.mode == PLAIN;
}

// Takes 24 steps, or 12 at higher powers: a whole number of the commonest periods.
DEVICE void takePlainSteps(const Batch& b, Sample& s, Trail& trail) {
  Point c = parameter(b, s);
  if (sprint(s, c, trail) && sprint(s, c, trail) && (power() == 2 || sprint(s, c, trail))) watch(b, s);
}

// Goes back to the first stride that had escaped, unless the orbit started out so.
DEVICE void backtrack(Sample& s, const Trail& trail) {
  if (s.n <= 1) return;
  int back = 0;
#pragma unroll
  for (int i = 2; i >= 0; i--)
    if (escaped(trail.strides[i])) s.z = trail.strides[i], back = 3 - i;
  s.n -= back * strideLength();
}

#else

struct Trail {};
DEVICE void backtrack(Sample&, const Trail&) {}

DEVICE void takePlainSteps(const Batch& b, Sample& s, Trail&) {
  constexpr int RUN = 12, UNROLLED = DETAIL ? 1 : sizeof(Real) == 4 ? RUN : 3;
  Value c = parameter(b, s);
  int taken = 0;
  auto size = extent(valueOf(s.z));
#pragma unroll UNROLLED
  while (taken < RUN) {
    observe(s, valueOf(s.z), 0);
    s.z = step(s.z, c);
    taken++;
    if (DETAIL) s.n++;
    size = extent(valueOf(s.z));
    if (size < b.near) break;
    if ((DETAIL || power() > 2 || taken % 3 == 0) && !(size < FAR)) break;
  }
  if (!DETAIL) s.n += taken;
  if (!(size < FAR)) s.mode = ESCAPED;
  else if (METHOD != DIRECT && size < b.near) s.mode = LEAPING;
  else watch(b, s);
}

#endif

#if METHOD != DIRECT

// Ends a leap at z·2^e: back to plain steps, unless the orbit is close to 0 again.
DEVICE void land(const Batch& b, Sample& s) {
  Value plain = scaled(s.z, two(s.e));
  auto size = extent(valueOf(plain));
  s.mode = size < b.near ? LEAPING : size < FAR ? PLAIN : ESCAPED;
  if (s.mode != LEAPING) s.z = plain, s.e = 0;
}

#endif
