// Turns samples into pixels, and chooses the samples of anti-aliasing. Each thread has one pixel.
#include "srgb.cuh"
#include "tone.cuh"

constexpr int RANKS = 65, PATTERNS = 4;

struct Samples {
  const double* counts;
  const float2 *slopes, *textures;
  const uint32_t* periods;
};

struct alignas(8) Span {
  uint32_t first, count;
};

// A tone, or a histogram if there are quantiles.
struct Curve {
  Tone tone;
  const float* quantiles;
};

template <bool reduced> DEVICE float cyclesOf(const Curve& curve, double count) {
  if (!curve.quantiles) return cyclesOf<reduced>(curve.tone, count);
  const float x = unitsOf(curve.tone, count);
  int rank = 0;
  for (int step = RANKS / 2; step > 0; step /= 2)
    if (x >= __ldg(&curve.quantiles[rank + step])) rank += step;
  const float below = __ldg(&curve.quantiles[rank]), above = __ldg(&curve.quantiles[rank + 1]);
  return curve.tone.narrowDensity * (rank + __saturatef((x - below) / fmaxf(above - below, 1e-30f))) / (RANKS - 1);
}

// The slope's length. One that overflowed is very steep.
DEVICE float steepness(float2 slope) { return fminf(sqrtf(slope.x * slope.x + slope.y * slope.y), 1e12f); }

struct Effects {
  float ink, inkSlope, tilt, tiltSlope;
  float3 light, halfway;
  float ambient, diffuse, gloss;
  float stripeShift, stripeShade, trapShift, trapGlow;
  uint32_t periodStep;
  float periodLight;
  float3 inside;
};

struct Shading {
  Curve curve;
  // A channel that the colouring does not use is null.
  Samples first, more;
  const Span* spans;
  void* pixels;
  uint32_t count;
  // Turns slopes into those per picture height.
  float perUnit;
  // A plain pixel with one sample takes its bytes straight from the palette.
  int32_t linear, plain, blend;
  Effects effects;
};

// Shadows deepen a colour, rather than grey it. Each sample is clipped by itself, or a small picture would be
// brighter than a large one.
DEVICE float3 scaled(float4 c, float gain, float white) {
  const auto lit = [=](float v) { return __saturatef(v * gain * (gain + (1 - gain) * v) + white); };
  return make_float3(lit(c.x), lit(c.y), lit(c.z));
}

DEVICE float4 paletteAt(const Shading& s, float cycles) {
  const float4* entries = s.curve.tone.table->linear;
  if (!s.blend) return __ldg(&entries[entryAt(s.curve.tone, cycles)]);
  const float place = (cycles + s.curve.tone.shift) * TABLE_SIZE - 0.5f, share = place - floorf(place);
  const int below = __float2int_rd(place);
  const float4 a = __ldg(&entries[below & (TABLE_SIZE - 1)]), b = __ldg(&entries[(below + 1) & (TABLE_SIZE - 1)]);
  return make_float4(a.x + share * (b.x - a.x), a.y + share * (b.y - a.y), a.z + share * (b.z - a.z), 1);
}

// One sample in linear light.
DEVICE float3 colorOf(const Shading& s, const Samples& samples, uint32_t i) {
  const Effects& e = s.effects;
  const double count = samples.counts[i];
  if (isInside(count)) {
    const uint32_t period = samples.periods ? samples.periods[i] : 0;
    if (period == 0) return e.inside;
    return scaled(paletteAt(s, (period * e.periodStep >> 8) / 16777216.0f), e.periodLight, 0);
  }
  float cycles = cyclesOf<true>(s.curve, count), gain = 1, white = 0;
  if (samples.textures) {
    const float stripe = 2 * samples.textures[i].x - 1, trap = samples.textures[i].y - 0.2f;
    cycles += e.stripeShift * stripe + e.trapShift * trap;
    gain = (1 + e.stripeShade * stripe) * (1 + e.trapGlow * trap);
  }
  if (samples.slopes) {
    const float2 slope = samples.slopes[i];
    const float length = steepness(slope), steep = length * s.perUnit;
    // The normal leans away from the set, and more so nearer to it.
    const float lean = length < 1e12f ? __fdividef(e.tilt * s.perUnit, steep + e.tiltSlope) : 0;
    const float x = lean > 0 ? slope.x * lean : 0, y = lean > 0 ? slope.y * lean : 0, z = rsqrtf(1 + x * x + y * y);
    gain *= e.ambient + e.diffuse * fmaxf((x * e.light.x + y * e.light.y + e.light.z) * z, 0);
    float shine = fmaxf((x * e.halfway.x + y * e.halfway.y + e.halfway.z) * z, 0);
    for (int squarings = 0; squarings < 6; squarings++) shine *= shine;
    white += e.gloss * shine * (1 - z) * (1 - z);
    const float near = fminf(__fdividef(steep, e.inkSlope), 1e6f);
    const float left = 1 - e.ink + __fdividef(e.ink, 1 + near * near);
    gain *= left, white *= left;
  }
  return scaled(paletteAt(s, cycles), gain, white);
}

KERNEL void shade(const Shading s) {
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= s.count) return;
  const Span span = s.spans ? s.spans[i] : Span{0, 0};
  const double count = s.first.counts[i];
  if (s.plain && span.count == 0) {
    static_cast<uint32_t*>(s.pixels)[i] = isMissing(count) ? 0 : toneOf(s.curve.tone, count);
    return;
  }
  float4 mean = make_float4(0, 0, 0, 0);
  if (!isMissing(count)) {
    float3 sum = colorOf(s, s.first, i);
    for (uint32_t j = span.first; j < span.first + span.count; j++) {
      const float3 c = colorOf(s, s.more, j);
      sum.x += c.x, sum.y += c.y, sum.z += c.z;
    }
    const float share = 1.0f / (span.count + 1);
    mean = make_float4(sum.x * share, sum.y * share, sum.z * share, 1);
  }
  if (s.linear)
    static_cast<float4*>(s.pixels)[i] = mean;
  else
    static_cast<uint32_t*>(s.pixels)[i] = encoded(mean.x) | encoded(mean.y) << 8 | encoded(mean.z) << 16 | uint32_t(255 * mean.w) << 24;
}

struct Pattern {
  float roughness;
  uint32_t first, count;
};

struct Gauge {
  float cycles, stripes, traps, rise, slope;
};

struct Refinement {
  Curve curve;
  Samples samples;
  const float2* offsets;
  Span* spans;
  float2* points;
  uint32_t* total;
  int32_t columns, rows;
  uint32_t from, to, room;
  float x, y;
  Gauge gauge;
  Pattern patterns[PATTERNS];
};

// The largest second difference across a pixel, plus some of the first. Its neighbours come row by row.
DEVICE float unevenness(const float (&near)[9], float rise) {
  float most = 0;
  for (int k = 0; k < 4; k++) most = fmaxf(most, fabsf(near[k] + near[8 - k] - 2 * near[4]) + rise * fabsf(near[k] - near[8 - k]));
  return most;
}

DEVICE float roughness(const Refinement& r, int column, int row) {
  const Samples& s = r.samples;
  float cycles[9], stripes[9], traps[9];
#pragma unroll
  for (int k = 0; k < 9; k++) {
    const uint32_t i = min(max(row + k / 3 - 1, 0), r.rows - 1) * uint32_t(r.columns) + min(max(column + k % 3 - 1, 0), r.columns - 1);
    const double count = s.counts[i];
    // The inside lies far from every colour, and each period from the others.
    cycles[k] = isInside(count) ? -4096.0f - (s.periods ? s.periods[i] & 0xffff : 0) : cyclesOf<false>(r.curve, count);
    const float2 texture = s.textures && !isInside(count) ? s.textures[i] : make_float2(0, 0);
    stripes[k] = texture.x, traps[k] = texture.y;
  }
  float rough = r.gauge.cycles * unevenness(cycles, r.gauge.rise);
  if (s.textures) rough += r.gauge.stripes * unevenness(stripes, r.gauge.rise) + r.gauge.traps * unevenness(traps, r.gauge.rise);
  if (s.slopes) {
    const float steep = fminf(steepness(s.slopes[row * uint32_t(r.columns) + column]), 1);
    rough += r.gauge.slope * steep * steep;
  }
  return rough;
}

KERNEL void refine(const Refinement r) {
  const uint32_t i = r.from + blockIdx.x * blockDim.x + threadIdx.x;
  const int column = i % r.columns, row = i / r.columns;
  uint32_t pattern = 0, count = 0;
  if (i < r.to) {
    const float rough = roughness(r, column, row);
#pragma unroll
    for (int k = 0; k < PATTERNS; k++)
      if (rough >= r.patterns[k].roughness) pattern = r.patterns[k].first, count = r.patterns[k].count;
  }

  // The warp takes one run of the list, which keeps neighbours together.
  uint32_t upTo = count, start = 0;
  for (int step = 1; step < WARP_SIZE; step *= 2) {
    const uint32_t before = __shfl_up_sync(ALL_LANES, upTo, step);
    if (lane() >= step) upTo += before;
  }
  if (lane() == WARP_SIZE - 1 && upTo > 0) start = atomicAdd(r.total, upTo);
  start = __shfl_sync(ALL_LANES, start, WARP_SIZE - 1) + upTo - count;

  if (i < r.to) r.spans[i - r.from] = Span{start, count};
  if (start + count > r.room) return;
  for (uint32_t k = 0; k < count; k++) {
    const float2 offset = __ldg(&r.offsets[pattern + k]);
    r.points[start + k] = make_float2(r.x + column + offset.x, r.y - row + offset.y);
  }
}
