// Puts a picture's field together from layers of samples: see device.Composition.
#include "prelude.cuh"

constexpr int MAX_LAYERS = 10;
constexpr int WALK_BITS = 32;
// Threads add to one of many tallies, so that they seldom wait for each other.
constexpr int TALLIES = 256;
constexpr int ROWS_A_THREAD = 4;
constexpr float STEEPEST_BLEND = 1e6f;
constexpr double UNDECIDED = 1.7976931348623157e308;

struct Samples {
  double* counts;
  float2* slopes;
  float2* textures;
  uint32_t* periods;
};

struct Layer {
  Samples samples;
  int64_t start[2], across[2], down[2];
  float slope[4];
  int32_t columns, rows;
  int64_t blend;
};

struct Args {
  Samples out;
  // Tallies of blurred pixels, followed by those of bare ones.
  uint32_t* tallies;
  double bare;
  int32_t columns, rows, layerCount, sharp;
  Layer layers[MAX_LAYERS];
};

struct Sample {
  double count;
  float2 slope, texture;
  uint32_t period;
};

DEVICE Sample load(const Samples& from, int64_t index) {
  Sample s = {from.counts[index]};
  if (from.slopes) s.slope = from.slopes[index];
  if (from.textures) s.texture = from.textures[index];
  if (from.periods) s.period = from.periods[index];
  return s;
}

DEVICE void addWeighted(float2& sum, float2 value, float weight) {
  sum.x += weight * value.x;
  sum.y += weight * value.y;
}

// turned returns one of a layer's slopes as the picture sees it.
DEVICE float2 turned(const Layer& layer, float2 slope) {
  return {layer.slope[0] * slope.x + layer.slope[1] * slope.y, layer.slope[2] * slope.x + layer.slope[3] * slope.y};
}

DEVICE float2 inverted(float2 v) {
  const float scale = 1 / (v.x * v.x + v.y * v.y + 1e-30f);
  return {v.x * scale, v.y * scale};
}

// wayOut returns the vector from the set to a sample, which changes more evenly than its slope.
DEVICE float2 wayOut(float2 slope) {
  return inverted(slope.x * slope.x + slope.y * slope.y < STEEPEST_BLEND * STEEPEST_BLEND ? slope : float2{STEEPEST_BLEND, 0});
}

DEVICE Sample blend(const Layer& layer, int64_t x, int64_t y) {
  x -= 1ll << (WALK_BITS - 1);
  y -= 1ll << (WALK_BITS - 1);
  const float u = uint32_t(x) * 0x1p-32f, v = uint32_t(y) * 0x1p-32f;
  Sample sum = {}, insider = {};
  float escaped = 0, inside = 0, heaviest = 0;
  // Counts are summed as differences from one of them, so that the weights' rounding does not matter.
  double base = 0;
  for (int corner = 0; corner < 4; corner++) {
    const int column = min(max(int(x >> WALK_BITS) + corner % 2, 0), layer.columns - 1);
    const int row = min(max(int(y >> WALK_BITS) + corner / 2, 0), layer.rows - 1);
    const float weight = (corner % 2 ? u : 1 - u) * (corner / 2 ? v : 1 - v);
    const Sample s = load(layer.samples, int64_t(row) * layer.columns + column);
    if (s.count < UNDECIDED) {
      if (escaped == 0) base = s.count;
      escaped += weight;
      sum.count += weight * (s.count - base);
      addWeighted(sum.slope, wayOut(turned(layer, s.slope)), weight);
      addWeighted(sum.texture, s.texture, weight);
    } else if (s.count >= UNDECIDED) {
      inside += weight;
      if (weight > heaviest) heaviest = weight, insider = s;
    }
  }
  if (inside > escaped) return insider;
  const float share = 1 / escaped;
  return {base + sum.count * share, inverted({sum.slope.x * share, sum.slope.y * share}), {sum.texture.x * share, sum.texture.y * share}};
}

// find returns the index of the first layer that has a sample for a pixel, or the number of layers.
DEVICE int find(const Args& a, int column, int row, Sample& found) {
  for (int i = 0; i < a.layerCount; i++) {
    const Layer& layer = a.layers[i];
    const int64_t x = layer.start[0] + layer.across[0] * column + layer.down[0] * row;
    const int64_t y = layer.start[1] + layer.across[1] * column + layer.down[1] * row;
    const uint32_t nearX = x >> WALK_BITS, nearY = y >> WALK_BITS;
    if (nearX >= uint32_t(layer.columns) || nearY >= uint32_t(layer.rows)) continue;
    Sample s = load(layer.samples, int64_t(nearY) * layer.columns + nearX);
    if (s.count != s.count) continue;
    s.slope = turned(layer, s.slope);
    found = layer.blend ? blend(layer, x, y) : s;
    return i;
  }
  found = {a.bare};
  return a.layerCount;
}

KERNEL void compose(const Args a) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int top = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS_A_THREAD;
  if (column >= a.columns) return;
  uint32_t blurred = 0, bare = 0;
  for (int row = top; row < min(top + ROWS_A_THREAD, a.rows); row++) {
    Sample s;
    const int layer = find(a, column, row, s);
    blurred += layer >= a.sharp;
    bare += layer == a.layerCount;
    const int64_t pixel = int64_t(row) * a.columns + column;
    a.out.counts[pixel] = s.count;
    if (a.out.slopes) a.out.slopes[pixel] = s.slope;
    if (a.out.textures) a.out.textures[pixel] = s.texture;
    if (a.out.periods) a.out.periods[pixel] = s.period;
  }
  if (blurred) atomicAdd(&a.tallies[column % TALLIES], blurred);
  if (bare) atomicAdd(&a.tallies[TALLIES + column % TALLIES], bare);
}
