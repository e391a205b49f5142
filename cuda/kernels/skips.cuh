// Leaps by following the reference orbit of deep.Skips.
#pragma once

#include "glide.cuh"

constexpr int SKIP_LENGTH = 8;

// A sample leaves the reference once its offset is within so many bits of the reference's own size.
constexpr int RELEASE_BITS = 3;

// The twin of deep.Step.
struct __align__(8) Step {
  Real x, y;
  int exponentX, exponentY;

  DEVICE int exponent() const { return max(exponentX, exponentY); }
  // The point in units of 2^e. A part that is far larger than that comes out smaller, but still large.
  DEVICE Point in(int e) const { return {scaled(x, two(min(exponentX - e, 60))), scaled(y, two(min(exponentY - e, 60)))}; }
};

// The twin of deep.Skip.
struct __align__(16) Skip {
  int sizeZ, sizeC, exponentZ, exponentC;
  Point a[2], b[2];
};

DEVICE Step stepAt(const void* steps, int m) { return fetch(static_cast<const Step*>(steps) + m); }

// Adds term·2^e to the sample's z.
DEVICE void addTo(Sample& s, Value term, int e) {
  int top = max(s.e, e);
  s.z = scaled(s.z, two(s.e - top)) + scaled(term, two(e - top)), s.e = top;
}

// Ends a step of an offset by adding that of c.
DEVICE void endStep(const Batch& b, Sample& s) {
  if (!julia()) addTo(s, varying(s.offset, 1), b.exponent);
  normalise(s.z, s.e);
  s.n++, s.place++;
}

DEVICE void perturb(const Batch& b, Sample& s, Step reference, Pass pass) {
  int e = reference.exponent();
  Point Z = reference.in(e);
  observe(b, s, Z + scaled(valueOf(s.z), two(s.e - e)), e, pass);
  Value offset = offsetFoldedBefore(reference.in(s.e), s.z);
  Z = foldedBefore(Z);
  s.z = raisedOffset(Z + scaled(valueOf(offset), two(s.e - e)), Z, offset), s.e += (power() - 1) * e;
  if (foldsAfter()) s.z = offsetFoldedAfter(stepAt(b.powers, s.place).in(s.e), s.z);
  endStep(b, s);
}

// Takes the longest skip that holds, if any does. The sample's place is a multiple of SKIP_LENGTH.
DEVICE bool skip(const Batch& b, Sample& s, Pass pass) {
  const Skip* tree = static_cast<const Skip*>(b.tree) + s.place / (SKIP_LENGTH / 2) - 1;
  int size = sizeOf(valueOf(s.z), s.e), span = 0;
  for (int wider = 1;; wider *= 2) {
    int2 bounds = __ldg(reinterpret_cast<const int2*>(tree + wider));
    if (size >= bounds.x || s.size >= bounds.y) break;
    span = wider;
    if (s.place & (span * SKIP_LENGTH)) break;
  }
  if (!span) return false;

  Skip chosen = fetch(tree + span);
  int length = span * SKIP_LENGTH;
  s.z = mapped(chosen.a[0], chosen.a[1], s.z), s.e += chosen.exponentZ;
  if (!julia()) addTo(s, mapped(chosen.b[0], chosen.b[1], varying(s.offset, 1)), chosen.exponentC + b.exponent);
  normalise(s.z, s.e);
#if DETAIL
  if (pass == REPLAY && s.n + length > 0) {
    const float2* textures = static_cast<const float2*>(b.tableTextures) + s.place;
    float2 from = __ldg(textures), to = __ldg(textures + length);
    float kept = __powf(1 - TEXTURE_RATE, length);
    s.texture = {to.x + kept * (s.texture.x - from.x), to.y + kept * (s.texture.y - from.y)};
  }
#endif
  s.n += length, s.place += length;
  return true;
}

DEVICE void open(const Batch& b, Sample& s, Pass) {
  s.z = varying(s.offset, 1), s.e = b.exponent, s.mode = LEAPING;
  normalise(s.z, s.e);
  s.place = julia() ? b.criticalEnd + 1 : 0, s.n += !julia();
}

// Follows the reference by one skip, or to a later place that has skips.
DEVICE void leap(const Batch& b, Sample& s, Pass pass) {
  // A pass that is not very close is too wide for a skip, and its glide is soon over.
  constexpr int WIDE_PASS = -20, MOST_SKIPS = 8;
  bool wide = false;
  if (s.place < 0) {
    // A close pass: z is itself a small offset from the orbit of 0.
    normalise(s.z, s.e);
    if (pass == FIRST_TIME) watch(b, s);
    if (s.mode != LEAPING) return;
    observe(b, s, valueOf(s.z), s.e, pass);
    wide = s.e * power() >= WIDE_PASS;
    if (!wide) s.z = powerOf(s.z), s.e *= power(), endStep(b, s);
  }
#pragma unroll 1
  for (int skips = 1; !wide && s.place % SKIP_LENGTH == 0 && skip(b, s, pass); skips++)
    if (skips == MOST_SKIPS) return;
  if (s.e > GLIDE_FLOOR && glide(b, s, wide ? 4 : 16, pass)) return;
#pragma unroll 1
  do {
    Step reference = stepAt(b.entries, s.place);
    int e = reference.exponent();
    if (s.e >= e - RELEASE_BITS || s.place == b.criticalEnd || s.place == b.referenceEnd) {
      addTo(s, constant(reference.in(e)), e);
      s.place = -1;
      return land(b, s);
    }
    perturb(b, s, reference, pass);
  } while (s.place % SKIP_LENGTH);
}
