// What is noted along an orbit: cycles, the limit, and the optional channels.
#pragma once

#include "texture.cuh"

#if DETAIL

DEVICE bool measuring(const Sample& s, Pass pass) { return wants(PERIOD) && pass == FIRST_TIME && s.measureUntil; }

// A cycle's period is the time between two visits to its point nearest 0, where its points are furthest apart.
DEVICE void measure(const Batch& b, Sample& s, Point z, int e) {
#if METHOD == DIRECT
  Point here = z;
#else
  Point here = scaled(z, two(min(e - s.savedE, 40)));
#endif
  auto miss = extent(here - s.saved);
  if (miss <= extent(s.saved) / 128) {
    if (!s.period) s.period = s.n - s.savedAt;
    // After a whole lap no nearer point can come.
    if (miss < b.tolerance) s.measureUntil = s.n;
  } else if (norm(here) < norm(s.saved)) {
    s.saved = z, s.savedAt = s.n, s.period = 0;
#if METHOD != DIRECT
    s.savedE = e;
    normalise(s.saved, s.savedE);
#endif
  }
}

// Notes the point z·2^e, which the orbit is about to step from.
DEVICE void observe(const Batch& b, Sample& s, Point z, int e, Pass pass) {
  if (textured(s, pass)) addTexture(s.texture, scaled(rough(z), two(e)));
  if (measuring(s, pass)) measure(b, s, z, e);
}

#else
DEVICE bool measuring(const Sample&, Pass) { return false; }
DEVICE void observe(const Batch&, Sample&, Point, int, Pass) {}
#endif

// Ends an orbit that has fallen into a cycle or reached the limit. Its z is not an offset, and is normal unless e is 0.
DEVICE void watch(const Batch& b, Sample& s) {
  Point z = valueOf(s.z);
#if DETAIL
  if (measuring(s, FIRST_TIME)) {
    if (s.n >= s.measureUntil) s.mode = INSIDE;
    return;
  }
#endif
  // Most rounds end here, on a glance at one part of z.
  if (!(fabsf(rough(sum(z.x, -s.saved.x))) < b.tolerance) && s.n < s.renewal) return;
  // An orbit in a slow passage hardly moves from one step to the next, but it does over a fifth of its life so far.
  bool cycle = extent(z - s.saved) < b.tolerance;
  if (cycle) cycle = s.n + (s.n >> 2) >= s.renewal;
#if METHOD != DIRECT
  cycle = cycle && s.e == s.savedE;
#endif
#if DETAIL
  if (wants(PERIOD) && cycle) {
    s.measureUntil = s.n + 2 * (s.n - s.savedAt) + 2, s.savedAt = s.n;
    s.saved = Point{Real{FAR}, Real{FAR}};
#if METHOD != DIRECT
    s.savedE = 0;
#endif
    return;
  }
#endif
  if (s.n >= s.renewal) {
    s.saved = z, s.renewal = min(s.n + (s.n >> 1) + 1, b.lastStep);
#if METHOD != DIRECT
    s.savedE = s.e;
#endif
#if DETAIL
    s.savedAt = s.n;
#endif
    if (s.n >= b.lastStep) s.mode = UNDECIDED;
  }
  if (cycle) s.mode = INSIDE;
}
