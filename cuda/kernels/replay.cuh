// The replay of an orbit's end, for its textures.
#pragma once

#include "plain.cuh"

#if DETAIL

// Returns the textures of an orbit that has escaped.
DEVICE float2 replayed(const Batch& b, Sample s) {
  s.z = constant(s.older.z), s.n = s.older.n - s.n + TEXTURE_MEMORY, s.texture = {0, 0};
#if METHOD == DIRECT
  s.mode = escaped(s.older.z) ? ESCAPED : PLAIN;
#else
  s.mode = s.older.mode, s.e = s.older.e, s.place = s.older.place;
  if (s.mode == IDLE) open(b, s, REPLAY);
#endif
  // Rounding may differ in the last leaps, and let a chaotic orbit stay longer.
  constexpr int END = 2 * TEXTURE_MEMORY;
  while (s.mode < IDLE && s.n < END) {
    // In two runs, so that no lane waits through another's observing at each step.
    creep(b, s, 0, REPLAY);
    creep(b, s, END, REPLAY);
#if METHOD != DIRECT
    if (!sprints() && s.mode == LEAPING) leap(b, s, REPLAY);
#endif
  }
  return s.texture;
}

#endif
