// The iterate kernel. It is launched with just enough warps to fill the card. Each warp claims tiles of samples and
// hands them to its lanes as they fall idle. When its time is up it stores its lanes, and the next launch goes on.
#pragma once

#include "sample.cuh"

constexpr int TILE = 64, BLOCK = 128;

// Tiles are dealt into several queues, because one counter could not keep up. These words lie between two counters.
constexpr int QUEUE_SPACING = 32;

// A warp takes on new samples when no more than this many of its lanes are busy. Sooner would keep it fuller, but
// starting and finishing cost as much for one lane as for all, and lanes that follow a reference load less in step.
constexpr int REFILL_AT = (METHOD == DIRECT ? 18 : METHOD == JUMPS ? 12 : 4) * WARP_SIZE / 32;

// So many rounds pass between two looks at the clock.
constexpr int ROUNDS = 64;

DEVICE int lanesWhere(bool condition) { return __popc(__ballot_sync(ALL_LANES, condition)); }

DEVICE int tileShift(const Batch& b) { return ordinary() ? 3 : b.tileShift; }

// Rows of tiles are taken from the middle outwards, where pictures tend to be simpler: a slow orbit that starts last
// would keep the whole card waiting.
DEVICE void claimTile(const Batch& b, Cursor& cursor, unsigned warp) {
  unsigned queue = warp & (b.queues - 1), turn = 0;
  if (lane() == 0) turn = atomicAdd(b.claimed + queue * QUEUE_SPACING, 1u);
  unsigned tile = __shfl_sync(ALL_LANES, turn, 0) * b.queues + queue, tileRow = tile * b.perRow >> 40;
  cursor.column = (tile - tileRow * b.tilesAcross) << tileShift(b);
  int outwards = symmetric(b) ? -tileRow : int(tileRow >> 1) ^ -int(tileRow & 1);
  cursor.row = (b.firstRow + outwards) * (TILE >> tileShift(b));
  cursor.drained = tile >= b.tiles;
}

DEVICE void refill(const Batch& b, Sample& s, Cursor& cursor, unsigned warp) {
  unsigned idle = __ballot_sync(ALL_LANES, s.mode == IDLE);
  int slot = cursor.next + __popc(idle & ((1u << lane()) - 1)), column = cursor.column, row = cursor.row;
  cursor.next += __popc(idle);
  if (cursor.next > TILE) {
    claimTile(b, cursor, warp);
    cursor.next -= TILE;
    if (slot >= TILE) slot -= TILE, column = cursor.column, row = cursor.row;
  }
  column += slot & ((1 << tileShift(b)) - 1), row += slot >> tileShift(b);
  if (s.mode == IDLE && column < b.columns && unsigned(row) < unsigned(b.rows)) start(b, s, column, row);
}

// Advances the lanes until no more than `enough` are still busy, or the rounds are used up.
DEVICE void advance(const Batch& b, Sample& s, Trail& trail, int enough, int& rounds) {
  while (--rounds > 0) {
    int plain = lanesWhere(s.mode == PLAIN), leaping = METHOD == DIRECT || sprints() ? 0 : lanesWhere(s.mode == LEAPING);
    if (plain + leaping <= enough) return;
#if METHOD != DIRECT
    // Lanes wait for the kind of work that most of them need.
    if (leaping * 5 > plain * 4) {
      if (s.mode == LEAPING) leap(b, s);
      continue;
    }
#endif
    if (s.mode == PLAIN) takePlainSteps(b, s, trail);
  }
}

// With no tiles left, the time is that of the slowest orbit, so lanes go on without stopping to count each other.
DEVICE void runOut(const Batch& b, Sample& s, Trail& trail) {
#pragma unroll 1
  for (int round = 0; round < 4 * ROUNDS && s.mode == PLAIN; round++) takePlainSteps(b, s, trail);
}

KERNEL void __launch_bounds__(BLOCK, sizeof(Real) == 4 && !DETAIL ? 7 : 1) iterate(const Batch b) {
  unsigned thread = blockIdx.x * BLOCK + threadIdx.x, warp = thread / WARP_SIZE;
  volatile uint64_t& began = *b.began;
  if (thread == 0) began = nanoseconds();

  Sample s{};
  Trail trail{};
  Cursor cursor{0, 0, TILE, 0};
  s.mode = IDLE;
  if (b.resume) {
    if (!b.warpSuspended[warp]) return;
    s = b.suspended[thread].sample, cursor = b.suspended[thread].cursor;
  }

  bool late = false;
  for (int rounds = ROUNDS;;) {
    if (!cursor.drained) refill(b, s, cursor, warp);
    else if (!lanesWhere(s.mode != IDLE)) break;
    if (sprints() && cursor.drained) runOut(b, s, trail), rounds = lanesWhere(s.mode == PLAIN) ? 0 : rounds;
    else advance(b, s, trail, cursor.drained ? 0 : REFILL_AT, rounds);
    if (s.mode > IDLE) finish(b, s, trail);
    if (rounds > 0) continue;
    if ((late = lanesWhere(nanoseconds() - began > b.budget))) break;
    rounds = ROUNDS;
  }

  if (lane() == 0) b.warpSuspended[warp] = late;
  if (late) {
    b.suspended[thread] = {s, cursor};
    if (lane() == 0) *b.unfinished = 1;
  }
}
