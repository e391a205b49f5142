// The start and the end of a sample: from its position to its orbit, and from that to the field and the picture.
#pragma once

#include "replay.cuh"

DEVICE float2 positionOf(const Batch& b, int column, int row) {
  if (ordinary() || b.kind == GRID) return {b.x + column, b.y - row};
  if (b.kind == LIST) return __ldg(b.points + column);
  float radius = b.x * expf(-b.y * row), sine, cosine;
  sincospif(b.y * float(1 / M_PI) * column, &sine, &cosine);
  return {radius * cosine, radius * sine};
}

DEVICE void start(const Batch& b, Sample& s, int column, int row) {
  s.index = row * b.stride + column;
  if (!ordinary() && b.onlyMissing && !isMissing(b.counts[s.index])) return;

  float2 at = positionOf(b, column, row);
  Real x{at.x}, y{at.y}, unit{b.unit};
  Point offset{mad(b.across.x, x, mad(b.up.x, y, b.middle.x)), mad(b.across.y, x, mad(b.up.y, y, b.middle.y))};
  s.c = b.origin + Point{mad(offset.x, unit, b.originRest.x), mad(offset.y, unit, b.originRest.y)};
  s.saved = Point{Real{FAR}, Real{FAR}}, s.renewal = 0;
#if DETAIL
  s.measureUntil = 0, s.period = 0;
#endif

#if METHOD == DIRECT
  if (symmetric(b)) s.twin = b.lastRowStart - row * b.stride + (b.symmetry == TURNED ? b.columns - 1 - column : column);
  s.z = varying(s.c, b.unit), s.n = !julia();
  s.mode = escaped(s.c) ? ESCAPED : PLAIN;
  if (power() == 2 && !folds(~0) && !julia()) {
    int period = largeComponent(s.c);
    if (period) s.mode = INSIDE;
#if DETAIL
    s.period = period;
#endif
  }
#if DETAIL
  s.older = s.newer = checkpointOf(s);
#endif
#else
  // A sample right on the reference counts as a sixteenth of a pixel away, which bounds the exponents it meets.
  s.offset = offset, s.size = max(sizeOf(offset, 0), -8) + 2 * b.exponent, s.savedE = 0;
  s.n = 0;
#if DETAIL
  s.older = s.newer = checkpointOf(s);
#endif
  open(b, s, FIRST_TIME);
#endif
}

constexpr double UNDECIDED_COUNT = 0x1.fffffffffffffp1023;

template <class T> DEVICE void store(const Batch& b, const Sample& s, T* samples, T value) {
  samples[s.index] = value;
#if METHOD == DIRECT
  if (symmetric(b)) samples[s.twin] = value;
#endif
}

DEVICE void finish(const Batch& b, Sample& s, const Trail& trail) {
  double count = s.mode == INSIDE ? INFINITY : UNDECIDED_COUNT;
  bool outside = s.mode >= ESCAPED;
  if (outside) {
    if (sprints() && s.mode == OVERSHOT) backtrack(s, trail);
    float logSize = quickLog2(norm(valueOf(s.z))) * float(M_LN2 / 2);
    double smooth = double(s.n) + __fmaf_rn(quickLog2(logSize), power() == 2 ? -1 : -1 / log2f(power()), 1);
    if ((outside = smooth < b.limit)) count = smooth;
  }
  if (ordinary() || b.counts) store(b, s, b.counts, count);

#if DETAIL
  if (wants(SLOPE)) {
    float size = norm(s.z.value);
    Complex<float> towards = scaled(rough(s.z.value), __fdividef(2 / __logf(size), size));
    Complex<float> dy = METHOD != JUMPS && folds(~0) ? s.z.dy : Complex<float>{-s.z.dx.y, s.z.dx.x};
    Complex<float> gradient{dot(towards, s.z.dx), dot(towards, dy)};
    float2 slope{dot(gradient, rough(b.across)), dot(gradient, rough(b.up))};
    b.slopes[s.index] = outside ? slope : float2{0, 0};
  }
  if (wants(TEXTURE)) b.textures[s.index] = outside ? replayed(b, s) : float2{0, 0};
  if (wants(PERIOD)) b.periods[s.index] = s.mode == INSIDE ? s.period : 0;
#else
  Tone tone = b.tone;
  if (ordinary()) tone.transfer = TRANSFER_LOG;
  if (ordinary() || b.pixels) store(b, s, b.pixels, outside ? outsideTone(tone, count) : tone.inside);
#endif
  s.mode = IDLE;
}
