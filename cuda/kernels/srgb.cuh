// Between linear light and the bytes of sRGB.
#pragma once

#include "prelude.cuh"

DEVICE uint32_t encoded(float light) {
  light = __saturatef(light);
  return uint32_t(255 * (light <= 0.0031308f ? 12.92f * light : 1.055f * __powf(light, 1 / 2.4f) - 0.055f) + 0.5f);
}

// The light of one channel of a pixel.
template <int channel> DEVICE float decoded(uint32_t pixel) {
  // Placing the byte in a mantissa is faster than converting it.
  const float byte = __uint_as_float(__byte_perm(pixel, 0x4b000000, 0x7440 + channel)) - 8388608.0f;
  return byte <= 10 ? byte * (1 / (255 * 12.92f)) : __powf(byte * (1 / (255 * 1.055f)) + 0.055f / 1.055f, 2.4f);
}
