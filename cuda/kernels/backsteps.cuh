// The textures of the steps that a jump hides, which are found by going back from where it lands.
#pragma once

#include "texture.cuh"

// The twin of deep.Backstep.
struct __align__(8) Backstep {
  Complex<float> z, gain, injection;
};

DEVICE Complex<float> quotient(Complex<float> a, Complex<float> b) {
  return scaled(a * mirrored(b, false, true), quickInverse(norm(b)));
}

// (ᵖ√(1 + x) − 1)·p/x: by its series for a small x, and else by Halley's method.
DEVICE Complex<float> rootRate(Complex<float> x) {
  float p = power(), perP = quickInverse(p);
  Complex<float> one{1, 0}, y = x + one;
  if (extent(x) < 0.3f) {
    float first = (perP - 1) / 2, second = first * (perP - 2) / 3, third = second * (perP - 3) / 4, fourth = third * (perP - 4) / 5;
    return mad(mad(mad(Complex<float>{fourth * x.x + third, fourth * x.y}, x, {second, 0}), x, {first, 0}), x, one);
  }
  auto ratio = [&](Complex<float> at) {
    return quotient({(p - 1) * at.x + (p + 1) * y.x, (p - 1) * at.y + (p + 1) * y.y}, {(p + 1) * at.x + (p - 1) * y.x, (p + 1) * at.y + (p - 1) * y.y});
  };
  Complex<float> root = ratio(one);
  root = root * ratio(raised(root));
  if (extent(x) > 0.75f) root = root * ratio(raised(root));
  return quotient(scaled(root - one, p), x);
}

#if DETAIL

// Adds the last points that a jump hid to the averages. w and v are those of deep.Backstep.
DEVICE void addHidden(const Batch& b, Sample& s, int jump, int64_t hidden, Complex<float> w, Complex<float> v) {
  const Backstep* backsteps = static_cast<const Backstep*>(b.tableTextures) + jump * TEXTURE_MEMORY;
  float2 total{0, 0};
  float weight = 1;
  int count = min(min(hidden, s.n), int64_t(TEXTURE_MEMORY));
#pragma unroll 1
  for (int k = 0; k < count; k++) {
    Backstep back = fetch(backsteps + k);
    Complex<float> m = w - back.injection * v, x = back.gain * m;
    // Rounding is all that is left of w before a very close pass.
    if (!(extent(x) < 8)) x = {0, 0};
    Complex<float> rate = rootRate(x);
    w = m * rate;
    Mark mark = markOf(mad(back.z, scaled(x * rate, quickInverse(power())), back.z));
    float share = weight * mark.rate;
    total.x += share * mark.stripe, total.y += share * mark.trap, weight -= share;
  }
  s.texture = {total.x + weight * s.texture.x, total.y + weight * s.texture.y};
}

#endif
