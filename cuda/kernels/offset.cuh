// The parts of a step, for an orbit that is given by its offset from another. None of them cancels.
#pragma once

#include "batch.cuh"

// |X + x| − |X|
DEVICE Real foldedOffset(Real X, Real x) {
  Real outwards = negative(X) ? -x : x;
  return larger(outwards, mad(absolute(X), Real{-2}, -outwards));
}

// The offset z from the point Z, after taking the absolute values of some parts of both.
DEVICE Value foldedOffset(Point Z, Value z, bool x, bool y) {
  Point offset = valueOf(z), whole = Z + offset;
  Value turned = mirrored(z, x && negative(whole.x), y && negative(whole.y));
  return moved(turned, Point{x ? foldedOffset(Z.x, offset.x) : offset.x, y ? foldedOffset(Z.y, offset.y) : offset.y});
}

DEVICE Value offsetFoldedBefore(Point Z, Value z) {
  return mirrored(foldedOffset(Z, z, folds(ABS_RE), folds(ABS_IM)), false, folds(NEGATE_IM));
}

DEVICE bool foldsAfter() { return folds(ABS_RE_AFTER | ABS_IM_AFTER); }

DEVICE Value offsetFoldedAfter(Point Z, Value z) { return foldedOffset(Z, z, folds(ABS_RE_AFTER), folds(ABS_IM_AFTER)); }

// Two points and their difference, which may have a unit of its own.
struct Apart {
  Point z, Z, offset;
};

DEVICE Apart square(Apart a) { return {square(a.z), square(a.Z), a.offset * (a.z + a.Z)}; }
DEVICE Apart operator*(Apart a, Apart b) { return {a.z * b.z, a.Z * b.Z, mad(a.offset, b.z, a.Z * b.offset)}; }

// zᵖ − Zᵖ, for z = Z + offset.
DEVICE Value raisedOffset(Point z, Point Z, Value offset) {
  return moved(raised(moved(offset, z)), raised(Apart{z, Z, valueOf(offset)}).offset);
}
