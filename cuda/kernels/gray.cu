// Turns three bytes of colour a pixel into one of grey. The work is nothing, so speed is all in how memory is read.
#include "prelude.cuh"

// Rows start a pitch apart, which is aligned and leaves room to round a row up to whole spans.
struct Planes {
  const uint8_t* color;
  uint8_t* gray;
  int colorPitch, grayPitch, width, height;
};

// Each thread takes a span of as many pixels as a Word has bytes: it loads three Words and stores one.
template <class Word> DEVICE void convert(const Planes& p) {
  constexpr int SPAN = sizeof(Word);
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x * SPAN >= p.width || y >= p.height) return;
  const Word* in = reinterpret_cast<const Word*>(p.color + size_t(y) * p.colorPitch) + 3 * x;
  const Word words[3] = {__ldg(in), __ldg(in + 1), __ldg(in + 2)};

  uint8_t color[3 * SPAN], gray[SPAN];
  memcpy(color, words, sizeof color);
#pragma unroll
  for (int i = 0; i < SPAN; i++) gray[i] = (77 * color[3 * i] + 150 * color[3 * i + 1] + 29 * color[3 * i + 2]) >> 8;
  Word out;
  memcpy(&out, gray, sizeof out);
  reinterpret_cast<Word*>(p.gray + size_t(y) * p.grayPitch)[x] = out;
}

KERNEL void gray1(const Planes p) { convert<uint8_t>(p); }
KERNEL void gray4(const Planes p) { convert<uint32_t>(p); }
KERNEL void gray16(const Planes p) { convert<uint4>(p); }
