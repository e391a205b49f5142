// Plain steps, in the kernel's own number type.
#pragma once

#include "watch.cuh"

DEVICE bool escaped(Point z) { return !(extent(z) < FAR); }

DEVICE Value parameter(const Batch& b, const Sample& s) { return julia() ? constant(b.seed) : varying(s.c, b.unit); }

// Orbits sprint if they need not be watched at each step: for a channel, or for a close pass by 0.
DEVICE bool sprints() { return !DETAIL && (METHOD == DIRECT || (METHOD == JUMPS && sizeof(Real) == 4 && SPECIALISED(sprints))); }

// A sprint tests for escape only every fourth stride, and leaves the three before behind, so that the first escaped
// one can be picked out later. A stride is as long as it can be without overflowing from just inside FAR.
struct Trail {
  Value strides[3];
};

DEVICE int strideLength() { return power() == 2 ? 3 : 1; }

DEVICE Value stride(Value z, Value c) {
  return power() == 2 ? quadraticStep(quadraticStep(quadraticStep(z, c), c), c) : step(z, c);
}

// Returns whether the orbit goes on.
DEVICE bool sprint(Sample& s, Value c, Trail& trail) {
#pragma unroll
  for (Value& left : trail.strides) left = s.z = stride(s.z, c);
  s.z = stride(s.z, c);
  s.n += 4 * strideLength();
  if (escaped(valueOf(s.z))) s.mode = OVERSHOT;
  return s.mode == PLAIN;
}

// Goes back to the first stride that had escaped.
DEVICE void backtrack(Sample& s, const Trail& trail) {
  int back = 0;
#pragma unroll
  for (int i = 2; i >= 0; i--)
    if (escaped(valueOf(trail.strides[i]))) s.z = trail.strides[i], back = 3 - i;
  s.n -= back * strideLength();
}

// Steps until the orbit escapes or passes close to 0, but no more than a dozen times.
DEVICE void walk(const Batch& b, Sample& s, Value c) {
  constexpr int RUN = 12, UNROLLED = DETAIL ? 1 : sizeof(Real) == 4 ? RUN : 3;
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
}

// Takes a round of plain steps: 12 or 24, which is a whole number of the commonest periods.
DEVICE void takePlainSteps(const Batch& b, Sample& s, Trail& trail) {
  Value c = parameter(b, s);
  if (!sprints()) walk(b, s, c);
  else if (sprint(s, c, trail) && sprint(s, c, trail) && power() > 2) sprint(s, c, trail);
  if (s.mode == PLAIN) watch(b, s);
}

#if METHOD != DIRECT

// Ends a leap at z·2^e: back to plain steps, unless the orbit is close to 0 again.
DEVICE void land(const Batch& b, Sample& s) {
  Value plain = scaled(s.z, two(s.e));
  auto size = extent(valueOf(plain));
  s.mode = !sprints() && size < b.near ? LEAPING : size < FAR ? PLAIN : ESCAPED;
  if (s.mode != LEAPING) s.z = plain, s.e = 0;
}

#endif
