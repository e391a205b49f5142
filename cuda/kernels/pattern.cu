// Rules that colour a pixel from its place and the time alone. Their twins are in internal/lab/rules.go; both use
// only integers, so that they give the same bytes.
#include "prelude.cuh"

// A Place is a pixel's offset from the picture's middle, x right and y down, where the picture is 2·UNIT high.
// time counts milliseconds.
struct Place {
  int x, y, time;
};
constexpr int UNIT = 4096;

DEVICE uint32_t rgb(int r, int g, int b) { return r | g << 8 | b << 16 | 255u << 24; }

// Rises smoothly from 0 to 255 and falls again, once in each UNIT.
DEVICE int wave(int phase) {
  const int t = abs(((phase + UNIT / 2) & (UNIT - 1)) - UNIT / 2) / 4;
  return t * t * (1536 - 2 * t) / 512 * 255 >> 18;
}

DEVICE uint32_t rainbow(int phase) { return rgb(wave(phase), wave(phase + UNIT / 5), wave(phase + 2 * UNIT / 5)); }

DEVICE int radius(Place p) { return int(sqrt(double(int64_t(p.x) * p.x + int64_t(p.y) * p.y))); }

DEVICE uint32_t solid(Place p) { return rainbow(p.time / 2 + UNIT / 2); }

DEVICE uint32_t gradient(Place p) { return rgb(wave(p.x / 8 + UNIT / 4), wave(p.y / 4 + UNIT / 4), wave(p.time + UNIT / 4)); }

DEVICE uint32_t checkerboard(Place p) { return ((p.x + p.time) ^ p.y) & (UNIT / 4) ? rgb(240, 234, 220) : rgb(24, 28, 48); }

DEVICE uint32_t circle(Place p) { return radius(p) < 3 * UNIT / 4 - 4 * wave(p.time) ? rgb(255, 170, 40) : rgb(24, 28, 48); }

DEVICE uint32_t waves(Place p) { return rainbow(p.y + 4 * wave(p.x + p.time) + 3 * wave(p.x / 3 - p.time)); }

DEVICE uint32_t rings(Place p) { return rainbow(4 * radius(p) - 2 * p.time); }

struct Canvas {
  uint32_t* pixels;  // the rows from top to bottom
  int width, height, top, bottom, time;
};

// A thread for each pixel, and a guard for the threads that hang over the edge.
#define RULE(name)                                                                                                   \
  KERNEL void name##Rule(const Canvas c) {                                                                           \
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = c.top + blockIdx.y * blockDim.y + threadIdx.y;          \
    if (x >= c.width || y >= c.bottom) return;                                                                       \
    const Place place = {(2 * x + 1 - c.width) * UNIT / c.height, (2 * y + 1 - c.height) * UNIT / c.height, c.time}; \
    c.pixels[(y - c.top) * c.width + x] = name(place);                                                               \
  }

RULE(solid)
RULE(gradient)
RULE(checkerboard)
RULE(circle)
RULE(waves)
RULE(rings)
