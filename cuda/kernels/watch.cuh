// What is noted along an orbit: cycles, the limit, and the optional channels.
#pragma once

#include "batch.cuh"

#if DETAIL

// The twin of deep.Texture.
constexpr float TEXTURE_RATE = 0.15f;
DEVICE void addTexture(float2& average, Complex<float> z) {
  float size = dot(z, z) + 0x1p-60f;
  float fade = __saturatef((__log2f(size) - 4) * 0.1f);
  float rate = TEXTURE_RATE * (1 - fade * fade * (3 - 2 * fade));
  Complex<float> twice = scaled(square(z), __fdividef(1, size));
  float miss = __fdividef(size - 1, size + 1);
  average.x += rate * (0.5f + twice.x * twice.y - average.x);
  average.y += rate * (__fdividef(1, 1 + 64 * miss * miss) - average.y);
}

// A cycle's period is the time between two visits to its point nearest 0, where its points are furthest apart.
DEVICE void measure(Sample& s, Point z, int e) {
#if METHOD == DIRECT
  Point here = z;
#else
  Point here = scaled(z, two(min(e - s.savedE, 40)));
#endif
  if (extent(here - s.saved) <= extent(s.saved) / 128) {
    if (!s.period) s.period = s.n - s.savedAt;
  } else if (norm(here) < norm(s.saved)) {
    s.saved = z, s.savedAt = s.n, s.period = 0;
#if METHOD != DIRECT
    s.savedE = e;
    normalise(s.saved, s.savedE);
#endif
  }
}

// Notes the point z·2^e, which the orbit is about to step from.
DEVICE void observe(Sample& s, Point z, int e) {
  if (wants(TEXTURE)) addTexture(s.texture, scaled(rough(z), two(e)));
  if (wants(PERIOD) && s.measureUntil) measure(s, z, e);
}

#else
DEVICE void observe(Sample&, Point, int) {}
#endif

// Ends an orbit that has fallen into a cycle or reached the limit. Its z is not an offset, and is normal unless e is 0.
DEVICE void watch(const Batch& b, Sample& s) {
#if DETAIL
  if (wants(PERIOD) && s.measureUntil) {
    if (s.n >= s.measureUntil) s.mode = INSIDE;
    return;
  }
#endif
  // Most rounds end here, on a glance at one part of z.
  if (!(fabsf(rough(sum(valueOf(s.z).x, -s.saved.x))) < b.tolerance) && s.n < s.renewal) return;
  // An orbit in a slow passage hardly moves from one step to the next, but it does over a fifth of its life so far.
  bool cycle = extent(valueOf(s.z) - s.saved) < b.tolerance;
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
    s.saved = valueOf(s.z), s.renewal = min(s.n + (s.n >> 1) + 1, b.lastStep);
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
