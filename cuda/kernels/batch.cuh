// What a launch of an iterate kernel is given, and what it keeps of each sample. The including file has defined
// Real, METHOD and DETAIL, and included jumps.cuh or skips.cuh if the method leaps.
#pragma once

#include <type_traits>

#include "formula.cuh"
#include "tone.cuh"

#define DIRECT 0
#define JUMPS 1
#define SKIPS 2

// The values of device.SourceKind and device.Symmetry, and the bits of device.Channels.
enum SourceKind { GRID, POLAR, LIST };
enum Symmetry { ASYMMETRIC, REFLECTED, TURNED };
enum Channel { SLOPE = 1, TEXTURE = 2, PERIOD = 4 };
DEVICE bool wants(Channel channel) { return DETAIL && (SPECIALISED(channels) & channel); }

using Point = Complex<Real>;

// A Value is a point that depends on the sample's position.
#if DETAIL
using Value = Dual<Real>;
DEVICE Value varying(Point p, float rate) { return {p, {rate, 0}, {0, rate}}; }
// z with only the derivatives that are used. Without folds a formula is analytic, and dy is i·dx.
DEVICE Value pruned(Value z) {
  return {z.value, wants(SLOPE) ? z.dx : Complex<float>{}, wants(SLOPE) && METHOD != JUMPS && folds(~0) ? z.dy : Complex<float>{}};
}
#else
using Value = Point;
DEVICE Value varying(Point p, float) { return p; }
DEVICE Value pruned(Value z) { return z; }
#endif
DEVICE Value constant(Point p) { return varying(p, 0); }

// An orbit that is OVERSHOT escaped during its last sprint.
enum Mode : int { PLAIN, LEAPING, IDLE, INSIDE, UNDECIDED, ESCAPED, OVERSHOT };

// The part of a Sample that a replay starts from.
struct Checkpoint {
  Point z;
  int64_t n;
#if METHOD != DIRECT
  // It is IDLE before the first leap.
  Mode mode;
  int e, place, unused;
#endif
};

// A Sample is the whole state of one orbit under way. It has no padding in float, as each byte would take a register.
struct Sample {
  // The orbit is at z·2^e after n steps, and e is 0 in plain steps. While it follows a reference, z is the offset.
  Value z;
  Point c;
  // Brent's search for a cycle compares with an earlier point, which it renews at growing intervals.
  Point saved;
  int64_t n, renewal;
  Mode mode;
  // Where the result goes.
  uint32_t index;

#if METHOD == DIRECT
  // Where it goes too, if the batch is symmetric.
  uint32_t twin;
#else
  // The offset from the reference, in units of 2^Batch::exponent, and its true Size.
  Point offset;
  int size, e, savedE;
  // Jumps: the one that was taken last, and the longest that the offset allows.
  // Skips: the step of the reference that z follows, or -1.
  int place, longest;
#endif

  // Once a cycle is found, its period is measured until step measureUntil.
  uint32_t period;
#if DETAIL
  int64_t savedAt, measureUntil;
  Checkpoint older, newer;
  float2 texture;
#endif
};

constexpr int SAMPLE_BYTES = sizeof(Real) == 4 ? 80 + 104 * DETAIL : 128 + 144 * DETAIL;
static_assert(sizeof(Sample) <= SAMPLE_BYTES, "task.go allots this much to a thread");

// The twin of launch in task.go.
struct __align__(16) Batch {
  // A position (x, y) lies at x·across + y·up + middle from the origin, in units of 2^exponent.
  // originRest is what rounding the origin to Real left out.
  Point across, up, middle, origin, originRest, seed;
  // Go leaves room for the widest Real.
  char spare[6 * (16 - sizeof(Point)) + 16];

  // The source, cut into tiles of 64 samples that are 2^tileShift wide.
  int kind, columns, rows, stride;
  float x, y;
  const float2* points;
  uint32_t tiles, tilesAcross;
  // 2^40/tilesAcross, rounded up, or 0 if there is one row.
  uint64_t perRow;
  // The row of tiles to start with. With a symmetry, rows counts only the upper half.
  int firstRow, symmetry;
  uint32_t lastRowStart, unused;
  int tileShift, onlyMissing;

  int exponent;
  float unit, near, tolerance;
  int64_t lastStep;
  double limit;

  // The tables: deep.Jumps, or deep.Skips.
  const void *entries, *tree, *powers, *glides, *tableTextures;
  const int *byT, *byC, *watchful;
  int lastT, lastC, lastWatchful, criticalEnd, referenceEnd;

  // The results.
  double* counts;
  float2 *slopes, *textures;
  uint32_t *periods, *pixels;
  Tone tone;

  // The schedule.
  uint32_t queues, swiftWarps, budget;
  uint32_t* claimed;
  uint64_t* began;
  int* unfinished;
  // The samples that the last launch left, if there was one, and those that this one leaves.
  Sample *resumed, *suspended;
  uint32_t *resumedCount, *suspendedCount;
};

DEVICE bool symmetric(const Batch& b) { return METHOD == DIRECT && !DETAIL && b.symmetry != ASYMMETRIC; }

// Most batches are a whole grid, to be stored and coloured with the default transfer. Knowing so saves a tenth of
// the work on a simple pixel.
DEVICE bool ordinary() { return SPECIALISED(ordinary); }

// Loads a table's entry through the read-only cache, 16 bytes at a time where it has them.
template <class T> DEVICE T fetch(const T* entry) {
  using Piece = typename std::conditional<sizeof(T) % 16 == 0, int4, int2>::type;
  union {
    T whole;
    Piece pieces[sizeof(T) / sizeof(Piece)];
  } loaded;
#pragma unroll
  for (unsigned i = 0; i < sizeof(T) / sizeof(Piece); i++) loaded.pieces[i] = __ldg(reinterpret_cast<const Piece*>(entry) + i);
  return loaded.whole;
}

// Brings the larger part of z into [1, 2), keeping z·2^e.
template <class Z> DEVICE void normalise(Z& z, int& e) {
  int shift = exponent(largerPart(rough(valueOf(z))));
  z = scaled(z, __int_as_float((127 - shift) << 23));
  e = shift == -127 ? NONE : max(e + shift, NONE);
}

// ⌊log₂|z·2^e|²⌋
DEVICE int sizeOf(Point z, int e) { return exponent(norm(z)) + 2 * e; }
