// Plain steps, in the kernel's own number type.
#pragma once

#include "watch.cuh"

DEVICE bool escaped(Point z) { return !(extent(z) < FAR); }

DEVICE Value parameter(const Batch& b, const Sample& s) { return julia() ? constant(b.seed) : varying(s.c, b.unit); }

// Orbits sprint if they need not be watched at each step for a close pass by 0.
DEVICE bool sprints() { return METHOD == DIRECT || (METHOD == JUMPS && sizeof(Real) == 4 && SPECIALISED(sprints)); }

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

// The mode of an orbit that has come to an extent.
template <class T> DEVICE Mode modeAt(const Batch& b, T size) {
  return !(size < FAR) ? ESCAPED : !sprints() && size < b.near ? LEAPING : PLAIN;
}

// Steps until the orbit escapes or passes close to 0, but no more than a dozen times.
DEVICE void walk(const Batch& b, Sample& s, Value c) {
  constexpr int RUN = 12, UNROLLED = sizeof(Real) == 4 && !DETAIL ? RUN : 3;
  int taken = 0;
  auto size = extent(valueOf(s.z));
#pragma unroll UNROLLED
  while (taken < RUN) {
    s.z = step(s.z, c);
    taken++;
    size = extent(valueOf(s.z));
    if (size < b.near) break;
    if ((power() > 2 || taken % 3 == 0) && !(size < FAR)) break;
  }
  s.n += taken, s.mode = modeAt(b, size);
}

// Like walk, but observes each point, and goes on up to a given step.
DEVICE void creep(const Batch& b, Sample& s, int64_t until, Pass pass) {
  Value c = parameter(b, s);
#pragma unroll 1
  while (s.mode == PLAIN && s.n < until) {
    observe(b, s, valueOf(s.z), 0, pass);
    s.z = step(s.z, c), s.n++;
    s.mode = modeAt(b, extent(valueOf(s.z)));
  }
}

// Takes a round of plain steps: 12 or 24, which is a whole number of the commonest periods.
DEVICE void takePlainSteps(const Batch& b, Sample& s, Trail& trail) {
  Value c = parameter(b, s);
  if (!sprints()) walk(b, s, c);
  else if (sprint(s, c, trail) && sprint(s, c, trail) && power() > 2) sprint(s, c, trail);
  if (s.mode == PLAIN) watch(b, s);
  leaveCheckpoint(s);
}

// Whether an orbit is ready for takePlainSteps.
DEVICE bool stepping(const Sample& s) { return s.mode == PLAIN && !measuring(s, FIRST_TIME); }

// Takes the slow steps in which a period is measured.
DEVICE void measurePlainly(const Batch& b, Sample& s) {
#pragma unroll 1
  for (int round = 0; round < 64 && s.mode == PLAIN && measuring(s, FIRST_TIME); round++) {
    creep(b, s, s.n + 4, FIRST_TIME);
    if (s.mode == PLAIN) watch(b, s);
    leaveCheckpoint(s);
  }
}

#if METHOD != DIRECT

// Ends a leap at z·2^e: back to plain steps, unless the orbit is close to 0 again.
DEVICE void land(const Batch& b, Sample& s) {
  Value plain = scaled(s.z, two(s.e));
  s.mode = modeAt(b, extent(valueOf(plain)));
  if (s.mode != LEAPING) s.z = plain, s.e = 0;
}

#endif
