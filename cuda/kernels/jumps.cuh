// Leaps by the polynomials of deep.Jumps.
#pragma once

#include "backsteps.cuh"
#include "plain.cuh"

constexpr int ORDER = 8, TOP_SIZE = 4;

// The twin of deep.Jump.
struct __align__(16) Jump {
  struct __align__(16) Head {
    int64_t length;
    int scaleT, scaleC, exponentZ, exponentT, exponentC, flat;
  } head;
  struct __align__(16) Terms {
    Point at[2];
  } terms[(ORDER + 1) * (ORDER + 2) / 4 + 1];

  // The coefficient of uⁱ·vʲ. The compiler merges the two loads of neighbouring terms.
  DEVICE Point term(int i, int j) const {
    int index = i == 0 && j < 2 ? j : j == 0 ? 1 + i : ORDER + i * (2 * ORDER + 1 - i) / 2 + j;
    return fetch(&terms[index / 2]).at[index % 2];
  }

  // Σ term(i, j)·v^(j − from)
  DEVICE Value row(int i, int from, Value v) const {
    Value total = constant(term(i, ORDER - i));
#pragma unroll
    for (int j = ORDER - i - 1; j >= from; j--) total = mad(total, v, term(i, j));
    return total;
  }
};

// Wider types see terms that are so many bits smaller than float does.
constexpr int EXTRA_BITS = sizeof(Real) == 4 ? 0 : 12;

DEVICE const Jump& jumpAt(const Batch& b, int index) { return static_cast<const Jump*>(b.entries)[index]; }

DEVICE int lookUp(const int* table, int last, int size) { return __ldg(table + min(max(TOP_SIZE - size, 0), last)); }

DEVICE bool curved(const Jump::Head& head, const Sample& s) { return s.size >= head.flat - 2 * EXTRA_BITS; }

// Observes the last points that a jump hid. Its landing moved by byT·2^fromT with t, and by byC·2^fromC with the offset.
DEVICE void observeHidden(const Batch& b, Sample& s, int index, const Jump::Head& head, int64_t hidden, Point byT, int fromT,
                          Point byC, int fromC) {
#if DETAIL
  int unit = max(head.exponentT + head.scaleT, head.exponentC + head.scaleC);
  Complex<float> w = scaled(rough(byT), two(fromT - unit)) + scaled(rough(byC), two(fromC - unit));
  addHidden(b, s, index, hidden, w, scaled(rough(s.offset), julia() ? 0 : two(b.exponent - head.scaleC)));
#endif
}

// Takes a sample's first jump, which starts from t = 0.
DEVICE void open(const Batch& b, Sample& s, Pass pass) {
  s.longest = lookUp(b.byC, b.lastC, s.size), s.place = -1;
  const Jump& jump = jumpAt(b, s.longest);
  Jump::Head head = fetch(&jump.head);
  Value offset = varying(s.offset, 1), rate = constant(jump.term(0, 1));
  if (curved(head, s)) rate = jump.row(0, 1, scaled(offset, two(b.exponent - head.scaleC)));
  int fromC = head.exponentC + b.exponent;
  s.e = max(head.exponentZ, fromC), s.n += head.length;
  s.z = mad(rate, scaled(offset, two(fromC - s.e)), scaled(jump.term(0, 0), two(head.exponentZ - s.e)));
  if (textured(s, pass)) observeHidden(b, s, s.longest, head, head.length - !julia(), Point{}, NONE, valueOf(rate) * s.offset, fromC);
  land(b, s);
}

// Takes the same jump again and again, as orbits near a minibrot do, for as long as a cubic in t is all of it that
// shows. The sample's scale stays as it is, and base is the part of the landing that t does not move.
DEVICE void repeat(const Batch& b, Sample& s, int index, const Jump::Head& head, Value base, Value linear, Pass pass) {
  const Jump& jump = jumpAt(b, index);
  int et = s.e * power(), gain = head.exponentT + et - s.e, toU = et - head.scaleT;
  if (abs(gain) > 40 || toU > 0) return;
  int bits = curved(head, s) ? 22 + EXTRA_BITS : (24 + EXTRA_BITS) / 3;
  float highest = two(-2 * (toU + bits)), lowest = 0;
  if (index < (julia() ? __ldg(b.byT + b.lastT) : min(s.longest, __ldg(b.byT + b.lastT))))
    lowest = fmaxf(two(2 * (__ldg(&jumpAt(b, index + 1).head.scaleT) - et)), 0x1p-100f);
  Point second = scaled(jump.term(2, 0), two(gain + toU)), third = scaled(jump.term(3, 0), two(gain + 2 * toU));
  linear = scaled(linear, two(gain));
  int taken = 0;
#pragma unroll 1
  for (; taken < 12; taken++) {
    Value t = raised(s.z);
    float size = norm(valueOf(t));
    if (!(size < highest && size >= lowest) || (pass == REPLAY && s.n + (taken + 1) * head.length > 0)) break;
    s.z = mad(mad(mad(constant(third), t, second), t, linear), t, base);
  }
  s.n += taken * head.length;
}

// The longest jump that holds for a Size of t.
DEVICE int jumpFor(const Batch& b, const Sample& s, int size, bool watchful) {
  int index = watchful ? lookUp(b.watchful, b.lastWatchful, size) : lookUp(b.byT, b.lastT, size);
  return julia() ? index : min(index, s.longest);
}

// Takes a jump again and again with all its terms, as orbits in and round a minibrot that is in view do.
DEVICE void repeatCurved(const Batch& b, Sample& s, int index, const Jump::Head& head, Value base, Pass pass) {
  int et = s.e * power(), gain = head.exponentT + et - s.e, toU = et - head.scaleT;
  Value t = raised(s.z);
  auto due = [&] {
    return jumpFor(b, s, sizeOf(valueOf(t), et), false) == index && extent(rough(valueOf(s.z))) * two(s.e) < b.near &&
           !(pass == REPLAY && s.n + head.length > 0);
  };
  if (abs(gain) > 40 || toU > 40 || !due()) return;
  Value v = scaled(varying(s.offset, 1), two(b.exponent - head.scaleC)), rates[ORDER];
#pragma unroll
  for (int i = 0; i < ORDER; i++) rates[i] = jumpAt(b, index).row(i + 1, 0, v);
  // With the one before, that makes a whole number of the commonest periods.
  int left = 11;
#pragma unroll 1
  do {
    Value u = scaled(t, two(toU)), rate = rates[ORDER - 1];
#pragma unroll
    for (int i = ORDER - 2; i >= 0; i--) rate = mad(rate, u, rates[i]);
    s.z = mad(rate, scaled(t, two(gain)), base), s.n += head.length, t = raised(s.z);
  } while (--left > 0 && due());
}

DEVICE void leap(const Batch& b, Sample& s, Pass pass) {
  normalise(s.z, s.e);
  if (pass == FIRST_TIME) watch(b, s);
  if (s.mode != LEAPING) return;
  observe(b, s, valueOf(s.z), s.e, pass);

  Value t = raised(s.z);
  int et = s.e * power(), size = sizeOf(valueOf(t), et);
  int index = jumpFor(b, s, size, measuring(s, pass));
  const Jump& jump = jumpAt(b, index);
  Jump::Head head = fetch(&jump.head);

  // The landing moves with t at the rate linear + higher·u, and with the offset at rateC. Most jumps need few terms.
  Value offset = varying(s.offset, 1), u = scaled(t, two(et - head.scaleT));
  Value rateC = constant(jump.term(0, 1)), linear = constant(jump.term(1, 0)), higher = constant(jump.term(2, 0));
  // Whether u to a degree is large enough to see.
  auto shows = [&](int degree) { return (size - 2 * head.scaleT) * degree > -2 * (22 + EXTRA_BITS); };
  bool mixed = !julia() && curved(head, s);
  if (mixed) {
    Value v = scaled(offset, two(b.exponent - head.scaleC));
    rateC = jump.row(0, 1, v), linear = jump.row(1, 0, v);
    if (shows(1)) {
      higher = constant(jump.term(ORDER, 0));
#pragma unroll
      for (int i = ORDER - 1; i > 1; i--) higher = mad(higher, u, jump.row(i, 0, v));
    }
  } else if (shows(2)) {
    higher = constant(jump.term(ORDER, 0));
#pragma unroll
    for (int i = ORDER - 1; i > 1; i--) higher = mad(higher, u, jump.term(i, 0));
  }

  int fromT = head.exponentT + et, fromC = julia() ? NONE : head.exponentC + b.exponent;
  s.e = max(head.exponentZ, max(fromT, fromC)), s.n += head.length;
  Value base = constant(scaled(jump.term(0, 0), two(head.exponentZ - s.e))), moved = scaled(t, two(fromT - s.e));
  Value aside = julia() ? constant(Point{}) : rateC * scaled(offset, two(fromC - s.e)), rateT = mad(higher, u, linear);
  s.z = mad(rateT, moved, aside) + base;
  if (textured(s, pass))
    observeHidden(b, s, index, head, head.length - 1, valueOf(rateT) * valueOf(t), fromT, valueOf(rateC) * s.offset, fromC);
  if (index == s.place && !measuring(s, pass)) {
    if (mixed && shows(1)) repeatCurved(b, s, index, head, aside + base, pass);
    else if (!shows(3)) repeat(b, s, index, head, aside + base, linear, pass);
  }
  s.place = index;
  land(b, s);
}
