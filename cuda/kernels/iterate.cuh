// The iterate kernel. It is launched with just enough warps to fill the card. Each warp claims samples for its lanes as
// they fall idle. When its time is up it stores those that are under way, and the next launch deals them out afresh.
#pragma once

#include "sample.cuh"

constexpr int TILE = 64, BLOCK = 128;

// Tiles are dealt into several queues, because one counter could not keep up. These words lie between two counters.
constexpr int QUEUE_SPACING = 32;

// A warp takes on new samples when no more than this many of its lanes are busy. Sooner would keep it fuller, but
// starting and finishing cost as much for one lane as for all, and lanes that follow a reference load less in step.
constexpr int REFILL_AT = (METHOD == DIRECT ? 10 : METHOD == JUMPS ? 12 : 8) * WARP_SIZE / 32;

// So many rounds pass between two looks at the clock.
constexpr int ROUNDS = 64;

DEVICE int lanesWhere(bool condition) { return __popc(__ballot_sync(ALL_LANES, condition)); }

// Takes a number from a counter for each lane that wants one. The others get the number of the next lane that does.
DEVICE unsigned takeTurn(uint32_t* counter, bool wanted) {
  unsigned wanting = __ballot_sync(ALL_LANES, wanted), first = 0;
  if (lane() == 0) first = atomicAdd(counter, __popc(wanting));
  return __shfl_sync(ALL_LANES, first, 0) + __popc(wanting & ((1u << lane()) - 1));
}

// Starts a sample in each idle lane, and returns false if the warp's queue has run out. Rows of tiles are taken from
// the middle outwards, where pictures tend to be simpler: a slow orbit that starts last keeps the whole card waiting.
DEVICE bool refill(const Batch& b, Sample& s, unsigned queue) {
  unsigned turn = takeTurn(b.claimed + queue * QUEUE_SPACING, s.mode == IDLE);
  unsigned tile = turn / TILE * b.queues + queue, slot = turn % TILE, tileRow = tile * b.perRow >> 40;
  int shift = ordinary() ? 3 : b.tileShift, outwards = symmetric(b) ? -tileRow : int(tileRow >> 1) ^ -int(tileRow & 1);
  int column = ((tile - tileRow * b.tilesAcross) << shift) + (slot & ((1 << shift) - 1));
  int row = (b.firstRow + outwards) * (TILE >> shift) + (slot >> shift);
  if (s.mode == IDLE && column < b.columns && unsigned(row) < unsigned(b.rows)) start(b, s, column, row);
  return __all_sync(ALL_LANES, tile < b.tiles);
}

// Advances the lanes until no more than `enough` are still busy, or the rounds are used up.
DEVICE void advance(const Batch& b, Sample& s, Trail& trail, int enough, int& rounds) {
  while (--rounds > 0) {
    int plain = lanesWhere(stepping(s)), leaping = sprints() ? 0 : lanesWhere(s.mode == LEAPING);
    if (plain + leaping <= enough) return;
#if METHOD != DIRECT
    // Lanes wait for the kind of work that most of them need.
    if (!sprints() && leaping >= plain) {
      if (s.mode == LEAPING) leap(b, s, FIRST_TIME), leaveCheckpoint(s);
      continue;
    }
#endif
    if (stepping(s)) takePlainSteps(b, s, trail);
  }
}

// With no tiles left, the time is that of the slowest orbit, so lanes go on without stopping to count each other.
DEVICE void runOut(const Batch& b, Sample& s, Trail& trail) {
#pragma unroll 1
  for (int round = 0; round < 4 * ROUNDS && stepping(s); round++) takePlainSteps(b, s, trail);
}

// The last few samples of a batch would be strewn over all warps, which would take turns at the card with a lane or
// two each. So they go to no more warps than can run at full speed.
DEVICE void resume(const Batch& b, Sample& s, unsigned warp) {
  unsigned count = *b.resumedCount, each = min((count + b.swiftWarps - 1) / b.swiftWarps, unsigned(WARP_SIZE));
  unsigned index = warp * each + lane();
  if (lane() < each && index < count) s = b.resumed[index];
}

DEVICE void suspend(const Batch& b, Sample s) {
  s.z = pruned(s.z);
  unsigned index = takeTurn(b.suspendedCount, s.mode != IDLE);
  if (s.mode != IDLE) b.suspended[index] = s;
  if (lane() == 0) *b.unfinished = 1;
}

// So many blocks share a multiprocessor. With more, the registers of the inner loops would spill.
constexpr int LEAST_BLOCKS = (DETAIL ? 5 : 7) - (sizeof(Real) > 4);

KERNEL void __launch_bounds__(BLOCK, LEAST_BLOCKS) iterate(const Batch b) {
  unsigned thread = blockIdx.x * BLOCK + threadIdx.x, warp = thread / WARP_SIZE;
  volatile uint64_t& began = *b.began;
  if (thread == 0) began = nanoseconds();

  Sample s{};
  Trail trail{};
  s.mode = IDLE;
  if (b.resumed) resume(b, s, warp);

  bool more = true;
  for (int rounds = ROUNDS;;) {
    if (more) more = refill(b, s, warp & (b.queues - 1));
    else if (!lanesWhere(s.mode != IDLE)) return;
    if (sprints() && !more) runOut(b, s, trail), rounds = lanesWhere(s.mode == PLAIN) ? 0 : rounds;
    else advance(b, s, trail, more ? REFILL_AT : 0, rounds);
    if (wants(PERIOD) && lanesWhere(s.mode == PLAIN && !stepping(s))) measurePlainly(b, s), rounds -= 8;
    bool late = rounds <= 0 && lanesWhere(nanoseconds() - began > b.budget);
    // A replay is long, so it waits until many lanes need one.
    bool waits = wants(TEXTURE) && !late && lanesWhere(s.mode < IDLE) > (more ? REFILL_AT : 0);
    if (s.mode > IDLE && !waits) finish(b, s, trail);
    if (late) break;
    if (rounds <= 0) rounds = ROUNDS;
  }
  if (more || lanesWhere(s.mode != IDLE)) suspend(b, s);
}
