// Perturbed steps without an exponent, as most can be taken.
#pragma once

#include "offset.cuh"
#include "plain.cuh"

// log₂ of the offset above which a glide can start.
constexpr int GLIDE_FLOOR = -40;

// The twin of deep.Glide.
struct Glide {
  Point z, bounds, power;
};

// Follows the reference for up to some steps, or starts on it from a close pass. Returns false if the next step needs
// an exponent.
DEVICE bool glide(const Batch& b, Sample& s, int steps, Pass pass) {
  Value z = scaled(s.z, two(s.e)), c = scaled(varying(s.offset, 1), two(b.exponent));
  if (s.place < 0) z = julia() ? powerOf(z) : powerOf(z) + c, s.n++, s.place = 0;
  const Glide* reference = static_cast<const Glide*>(b.glides) + s.place;
  bool observed = pass == REPLAY || wants(PERIOD), leaving = false;
  int taken = 0;
  Point Z;
  auto go = [&](bool first) {
    Point bounds = fetch(&reference[taken].bounds);
    Z = fetch(&reference[taken].z);
    auto size = largerPart(valueOf(z));
    // A skip from the first place has been tried.
    bool large = size > leading(bounds.x) || (first && leading(bounds.x) < 1);
    if (!large | !(size < leading(bounds.y))) return leaving = large, false;
    if (observed) observe(b, s, Z + valueOf(z), 0, pass), s.n++;
    z = offsetFoldedBefore(Z, z);
    z = raisedOffset(foldedBefore(Z) + valueOf(z), foldedBefore(Z), z);
    if (foldsAfter()) z = offsetFoldedAfter(fetch(&reference[taken].power), z);
    if (!julia()) z = z + c;
    return taken++, true;
  };
  if (go(true))
    while (go(false) && go(false) && go(false) && go(false) && taken < steps) {}
  if (!observed) s.n += taken;

  s.z = z, s.e = 0, s.place += taken;
  if (leaving) s.z = z + Z, s.place = -1, s.mode = modeAt(b, extent(valueOf(s.z)));
  else normalise(s.z, s.e);
  return leaving || taken > 0;
}
