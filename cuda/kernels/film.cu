// Makes the frames of films. A pixel is four sRGB bytes.
#include "srgb.cuh"

constexpr int MAX_RINGS = 16, WALK_BITS = 32;
constexpr float RING_FADE = 1.25f, TENT_RADIUS = 0.9f, TAU = 6.283185307f;

struct Ring {
  uint32_t first;
  int32_t columns, rows;
  float top, inner;
};

struct Unrolling {
  uint32_t* pixels;
  const uint32_t* colors;
  int32_t columns, rows;
  float focusX, focusY, turn;
  int32_t ringCount;
  Ring rings[MAX_RINGS];
};

// The light under one tent.
DEVICE float3 mean(const uint32_t* colors, const Ring ring, float radius, float logRadius, float angle) {
  const float density = ring.columns / TAU, reach = fmaxf(TENT_RADIUS * __fdividef(density, radius), 1);
  const float x = angle * density, y = (ring.top - logRadius) * density;
  const int left = __float2int_rd(x - reach) + 1, right = __float2int_rd(x + reach);
  const int firstColumn = (left + 4 * ring.columns) % ring.columns;
  float red = 0, green = 0, blue = 0, total = 0;
  for (int row = __float2int_rd(y - reach) + 1, bottom = __float2int_rd(y + reach); row <= bottom; row++) {
    const uint32_t* samples = colors + ring.first + min(max(row, 0), ring.rows - 1) * ring.columns;
    const float down = reach - fabsf(row - y);
    float across = left - x;
    for (int at = left, column = firstColumn; at <= right; at++, across++) {
      const uint32_t color = __ldg(&samples[column]);
      if (++column == ring.columns) column = 0;
      const float weight = down * (reach - fabsf(across));
      red += weight * decoded<0>(color), green += weight * decoded<1>(color), blue += weight * decoded<2>(color);
      total += weight;
    }
  }
  const float share = __fdividef(1, total);
  return make_float3(red * share, green * share, blue * share);
}

KERNEL void unroll(const Unrolling u) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= u.columns || row >= u.rows) return;
  const float x = column + 0.5f - u.focusX, y = u.focusY - row - 0.5f;
  const int last = u.ringCount - 1;
  const float radius = fmaxf(sqrtf(x * x + y * y), u.rings[last].inner), logRadius = logf(radius), angle = atan2f(y, x) + u.turn;
  int i = 0;
  while (i < last && radius < u.rings[i].inner) i++;
  float3 c = mean(u.colors, u.rings[i], radius, logRadius, angle);
  const float own = (radius / u.rings[i].inner - 1) / (RING_FADE - 1);
  if (i < last && own < 1) {
    const float3 next = mean(u.colors, u.rings[i + 1], radius, logRadius, angle);
    c = make_float3(next.x + own * (c.x - next.x), next.y + own * (c.y - next.y), next.z + own * (c.z - next.z));
  }
  u.pixels[row * u.columns + column] = encoded(c.x) | encoded(c.y) << 8 | encoded(c.z) << 16 | 0xff000000;
}

struct Slide {
  const uint32_t* pixels;
  int64_t start[2], across[2], down[2];
  int32_t columns, rows;
};

struct Dissolving {
  uint32_t* pixels;
  Slide from, to;
  int32_t columns, rows;
  uint32_t weight;
};

// Blends in a weight, out of 256, of another pixel, two bytes at a time.
DEVICE uint32_t towards(uint32_t a, uint32_t b, uint32_t weight) {
  const auto pair = [=](int shift) {
    return ((a >> shift & 0xff00ff) * (256 - weight) + (b >> shift & 0xff00ff) * weight + 0x800080) >> 8 & 0xff00ff;
  };
  return pair(0) | pair(8) << 8;
}

DEVICE uint32_t read(const Slide& s, int column, int row) {
  const auto place = [&](int axis, int side) {
    const int64_t at = s.start[axis] + column * s.across[axis] + row * s.down[axis];
    return min(max(int(at >> (WALK_BITS - 8)), 0), (side - 1) << 8);
  };
  const int x = place(0, s.columns), y = place(1, s.rows), across = x & 255, down = y & 255;
  const uint32_t *upper = s.pixels + (y >> 8) * s.columns + (x >> 8), *lower = upper + (down ? s.columns : 0);
  const int right = across ? 1 : 0;
  return towards(towards(upper[0], upper[right], across), towards(lower[0], lower[right], across), down);
}

KERNEL void dissolve(const Dissolving d) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= d.columns || row >= d.rows) return;
  d.pixels[row * d.columns + column] = towards(read(d.from, column, row), read(d.to, column, row), d.weight);
}

struct Video {
  uint8_t* planes;
  const uint32_t* pixels;
  int32_t columns, rows;
  int32_t weights[3][3];
};

// Each thread has a square of four pixels.
KERNEL void toVideo(const Video v) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (2 * column >= v.columns || 2 * row >= v.rows) return;
  int red = 0, green = 0, blue = 0;
#pragma unroll
  for (int k = 0; k < 4; k++) {
    const int at = (2 * row + k / 2) * v.columns + 2 * column + k % 2;
    const uint32_t color = v.pixels[at];
    const int r = color & 255, g = color >> 8 & 255, b = color >> 16 & 255;
    v.planes[at] = (v.weights[0][0] * r + v.weights[0][1] * g + v.weights[0][2] * b + (16 << 16) + (1 << 15)) >> 16;
    red += r, green += g, blue += b;
  }
  const int area = v.columns * v.rows;
#pragma unroll
  for (int plane = 1; plane < 3; plane++) {
    const int sum = v.weights[plane][0] * red + v.weights[plane][1] * green + v.weights[plane][2] * blue;
    v.planes[area + (plane - 1) * (area / 4) + row * (v.columns / 2) + column] = (sum + (128 << 18) + (1 << 17)) >> 18;
  }
}
