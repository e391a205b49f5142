// What every kernel file starts with. Tests also compile kernels for the host, with these names defined for warps of
// one lane; so a kernel uses no shared memory or barrier, and never assumes 32 lanes.
#pragma once

#include <math.h>
#include <stdint.h>

// A kernel takes one struct, which has the layout of its twin in Go.
#define KERNEL extern "C" __global__
#define DEVICE __device__ __forceinline__

#ifdef __CUDACC__

constexpr int WARP_SIZE = 32;
constexpr unsigned ALL_LANES = 0xffffffff;

// An int that Go sets before it loads the module, and that the driver's compiler then treats as a literal.
#define SPECIALISED(name)                                          \
  ([] {                                                            \
    int value;                                                     \
    asm("mov.u32 %0, 0; // specialise " #name ";" : "=r"(value)); \
    return value;                                                  \
  }())

// The thread's place in its warp.
DEVICE unsigned lane() {
  unsigned id;
  asm("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
}

// log₂ of a number that is not denormal, in one instruction.
DEVICE float quickLog2(float x) {
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// 1/x, likewise.
DEVICE float quickInverse(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// A clock that all multiprocessors share. Many cards advance it only once a microsecond.
DEVICE uint64_t nanoseconds() {
  uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

#endif
