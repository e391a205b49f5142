// Stripes and traps. Only an orbit's last steps show in them, so it first runs unobserved and leaves checkpoints behind.
// Once it has escaped, its end is replayed from one of those.
#pragma once

#include "batch.cuh"

// In a replay, n counts from the first step that is observed.
enum Pass { FIRST_TIME, REPLAY };
DEVICE bool textured(const Sample& s, Pass pass) { return pass == REPLAY && s.n >= 0; }

#if DETAIL

// The twins of deep.TextureRate, deep.TextureMemory and deep.Texture.
constexpr float TEXTURE_RATE = 0.15f;
constexpr int TEXTURE_MEMORY = 48;

// What a point adds to the averages, and with which weight.
struct Mark {
  float stripe, trap, rate;
};

DEVICE Mark markOf(Complex<float> z) {
  float size = dot(z, z) + 0x1p-60f, fade = __saturatef((quickLog2(size) - 4) * 0.1f);
  float perSize = quickInverse(size), above = (size + 1) * (size + 1), below = 8 * size - 8;
  Complex<float> twice = scaled(square(z), perSize);
  return {0.5f + twice.x * twice.y, above * quickInverse(above + below * below), TEXTURE_RATE * (1 - fade * fade * (3 - 2 * fade))};
}

DEVICE void addTexture(float2& average, Complex<float> z) {
  Mark mark = markOf(z);
  average.x += mark.rate * (mark.stripe - average.x);
  average.y += mark.rate * (mark.trap - average.y);
}

DEVICE Checkpoint checkpointOf(const Sample& s) {
#if METHOD == DIRECT
  return {valueOf(s.z), s.n};
#else
  return {valueOf(s.z), s.n, s.mode, s.e, s.place};
#endif
}

// Keeps the older checkpoint at least TEXTURE_MEMORY steps behind.
DEVICE void leaveCheckpoint(Sample& s) {
  if (wants(TEXTURE) && s.n - s.newer.n >= TEXTURE_MEMORY && s.mode < IDLE) s.older = s.newer, s.newer = checkpointOf(s);
}

#else
DEVICE void leaveCheckpoint(Sample&) {}
#endif
