// The fractal kernel as a textbook has it: an escape test at every step, and a whole count for each pixel.
// It draws the same picture with any launch shape.
#include "prelude.cuh"

// The bits of scene.Folds.
enum { ABS_RE = 1, ABS_IM = 2, NEGATE_IM = 4, ABS_RE_AFTER = 8, ABS_IM_AFTER = 16 };

template <class T> struct Plane {
  T corner[2], right[2], down[2];  // pixel (x, y) stands for corner + x·right + y·down
  T seed[2];
};

// One launch takes a rectangle of the picture from one count to another, so that it is sure to be short.
struct Piece {
  Plane<double> wide;
  Plane<float> narrow;
  int* counts;      // rows of the picture, from firstRow on
  double* paused;   // z of each pixel of the piece between launches, or null if one launch reaches the limit
  int* unfinished;  // set if a pixel was paused
  int width, firstRow;
  int left, top, right, bottom;
  int from, until;
};

// No fold changes im², which the escape test has already worked out.
template <class T> DEVICE void step(T& re, T& im, T im2, T cRe, T cIm) {
  const int folds = SPECIALISED(folds), power = SPECIALISED(power);
  if (folds & ABS_RE) re = fabs(re);
  if (folds & ABS_IM) im = fabs(im);
  if (folds & NEGATE_IM) im = -im;
  T a = fma(re, re, -im2), b = fma(2 * re, im, power == 2 && !(folds & ABS_IM_AFTER) ? cIm : T(0));
#pragma unroll
  for (int p = 3; p <= 8; p++) {
    if (p > power) break;
    const T next = a * re - b * im;
    b = a * im + b * re;
    a = next;
  }
  re = (folds & ABS_RE_AFTER ? fabs(a) : a) + cRe;
  im = folds & ABS_IM_AFTER ? fabs(b) + cIm : power == 2 ? b : b + cIm;
}

template <class T> DEVICE void draw(const Piece& piece, const Plane<T>& plane, int x, int y) {
  int* count = piece.counts + (y - piece.firstRow) * piece.width + x;
  const int slot = 2 * ((y - piece.top) * (piece.right - piece.left) + x - piece.left);
  T cRe = fma(T(x), plane.right[0], fma(T(y), plane.down[0], plane.corner[0]));
  T cIm = fma(T(x), plane.right[1], fma(T(y), plane.down[1], plane.corner[1]));
  T re = 0, im = 0;
  if (SPECIALISED(julia)) re = cRe, im = cIm, cRe = plane.seed[0], cIm = plane.seed[1];
  if (SPECIALISED(pausing) && piece.from > 0) {
    if (*count < piece.from) return;
    re = piece.paused[slot], im = piece.paused[slot + 1];
  }

  int n = piece.from;
  for (T im2 = im * im; fma(re, re, im2) < T(4) && n < piece.until; im2 = im * im, n++) step(re, im, im2, cRe, cIm);
  *count = n;

  if (SPECIALISED(pausing) && n == piece.until) piece.paused[slot] = re, piece.paused[slot + 1] = im, *piece.unfinished = 1;
}

// Grid-stride loops: with too few threads each takes several pixels, and with too many the surplus takes none.
template <class T> DEVICE void drawAll(const Piece& piece, const Plane<T>& plane) {
  for (unsigned y = piece.top + blockIdx.y * blockDim.y + threadIdx.y; y < piece.bottom; y += gridDim.y * blockDim.y)
    for (unsigned x = piece.left + blockIdx.x * blockDim.x + threadIdx.x; x < piece.right; x += gridDim.x * blockDim.x)
      draw(piece, plane, x, y);
}

KERNEL void __launch_bounds__(1024) plain32(const Piece piece) { drawAll(piece, piece.narrow); }
KERNEL void __launch_bounds__(1024) plain64(const Piece piece) { drawAll(piece, piece.wide); }
