// Makes a kernel file plain C++: CUDA's names, for threads that run one after another in warps of one lane.
#pragma once

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <type_traits>

#include "launch.h"

#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __align__(bytes) alignas(bytes)
#define __builtin_assume(condition) ((void)0)

static Triple gridDim, blockDim, blockIdx, threadIdx;
constexpr int WARP_SIZE = 1, warpSize = 1;
constexpr unsigned ALL_LANES = 1;
inline unsigned lane() { return 0; }

inline uint64_t nanoseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ull + now.tv_nsec;
}
inline long long clock64() { return nanoseconds(); }

// Vectors, aligned as on the card so that structs have the same layout.
#define VECTORS(name, T)                                               \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                   \
  struct name##3 { T x, y, z; };                                       \
  struct alignas(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 { T x, y, z, w; }; \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }           \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }   \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
VECTORS(uchar, unsigned char)
VECTORS(ushort, unsigned short)
VECTORS(int, int)
VECTORS(uint, unsigned)
VECTORS(longlong, long long)
VECTORS(ulonglong, unsigned long long)
VECTORS(float, float)
VECTORS(double, double)

// Memory.
template <class T> T __ldg(const T* p) { return *p; }
template <class T> T __ldcs(const T* p) { return *p; }
template <class T> T __ldcg(const T* p) { return *p; }
template <class T> void __stcs(T* p, T value) { *p = value; }
inline void __threadfence() {}
inline void __threadfence_system() {}

#define ATOMIC(name, result)                                   \
  template <class T> T name(T* p, std::common_type_t<T> value) { \
    T old = *p;                                                \
    *p = result;                                               \
    return old;                                                \
  }
ATOMIC(atomicAdd, old + value)
ATOMIC(atomicSub, old - value)
ATOMIC(atomicMin, value < old ? value : old)
ATOMIC(atomicMax, value > old ? value : old)
ATOMIC(atomicAnd, old & value)
ATOMIC(atomicOr, old | value)
ATOMIC(atomicInc, old >= value ? 0 : old + 1)
ATOMIC(atomicExch, value)
template <class T> T atomicCAS(T* p, std::common_type_t<T> expected, std::common_type_t<T> value) {
  return *p == expected ? atomicExch(p, value) : *p;
}

// Warps.
inline unsigned __activemask() { return 1; }
inline void __syncwarp(unsigned = 1) {}
inline unsigned __ballot_sync(unsigned, int vote) { return vote != 0; }
inline int __any_sync(unsigned, int vote) { return vote != 0; }
inline int __all_sync(unsigned, int vote) { return vote != 0; }
template <class T> T __shfl_sync(unsigned, T value, int, int = 1) { return value; }
template <class T> T __shfl_up_sync(unsigned, T value, int, int = 1) { return value; }
template <class T> T __shfl_down_sync(unsigned, T value, int, int = 1) { return value; }
template <class T> T __shfl_xor_sync(unsigned, T value, int, int = 1) { return value; }

// Bits.
#define REINTERPRET(name, To, From) \
  inline To name(From value) { return __builtin_bit_cast(To, value); }
REINTERPRET(__float_as_int, int, float)
REINTERPRET(__float_as_uint, unsigned, float)
REINTERPRET(__int_as_float, float, int)
REINTERPRET(__uint_as_float, float, unsigned)
REINTERPRET(__double_as_longlong, long long, double)
REINTERPRET(__longlong_as_double, double, long long)
inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline int __double2loint(double x) { return __double_as_longlong(x); }
inline double __hiloint2double(int high, int low) { return __longlong_as_double(uint64_t(high) << 32 | uint32_t(low)); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline unsigned __umulhi(unsigned a, unsigned b) { return uint64_t(a) * b >> 32; }
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
  uint64_t bytes = uint64_t(high) << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; i++) result |= unsigned(bytes >> 8 * (choice >> 4 * i & 7) & 255) << 8 * i;
  return result;
}

// Arithmetic. The host's compiler is told not to fuse, so plain operators round as the _rn forms do.
template <class A, class B> std::common_type_t<A, B> min(A a, B b) { return b < a || a != a ? b : a; }
template <class A, class B> std::common_type_t<A, B> max(A a, B b) { return b > a || a != a ? b : a; }
#define ROUNDED(f, T)                                  \
  inline T __##f##add_rn(T a, T b) { return a + b; }   \
  inline T __##f##sub_rn(T a, T b) { return a - b; }   \
  inline T __##f##mul_rn(T a, T b) { return a * b; }   \
  inline T __##f##div_rn(T a, T b) { return a / b; }   \
  inline T __##f##rcp_rn(T a) { return 1 / a; }        \
  inline T __##f##sqrt_rn(T a) { return sqrt(a); }
ROUNDED(f, float)
ROUNDED(d, double)
#define __fmaf_rn fmaf
#define __fma_rn fma
#define __log2f log2f
#define quickLog2 log2f
#define __logf logf
#define __expf expf
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __sincosf sincosf
#define __fdividef __fdiv_rn
inline float quickInverse(float x) { return 1 / x; }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
inline void sincospif(float x, float* sine, float* cosine) { *sine = sin(M_PI * x), *cosine = cos(M_PI * x); }
// The card's conversions saturate, and turn NaN into 0.
inline int saturated(double x) { return x != x ? 0 : int(fmin(fmax(x, INT32_MIN), INT32_MAX)); }
inline int __float2int_rn(float x) { return saturated(rint(x)); }
inline int __float2int_rd(float x) { return saturated(floor(x)); }
inline int __float2int_rz(float x) { return saturated(x); }
inline int __double2int_rn(double x) { return saturated(rint(x)); }
inline int __double2int_rd(double x) { return saturated(floor(x)); }

// A constant's value lies in the slot that its name hashes to.
constexpr unsigned slotCount = 1 << 16;
static int slots[slotCount];
constexpr unsigned slotOf(const char* name) { return *name ? (slotOf(name + 1) * 131 + *name) % slotCount : 0; }
#define SPECIALISED(name) (+slots[std::integral_constant<unsigned, slotOf(#name)>::value])

// Runs every thread of a launch, or returns false if Go's struct is not as large as the kernel's.
template <auto kernel, class Parameter> bool runThreads(const Launch& launch, void (*)(Parameter)) {
  if (launch.parameterBytes != sizeof(Parameter)) {
    fprintf(stderr, "fake driver: the kernel takes %zu bytes, and got %zu\n", sizeof(Parameter), launch.parameterBytes);
    return false;
  }
  alignas(Parameter) char parameter[sizeof(Parameter)];
  memcpy(parameter, launch.parameter, sizeof parameter);
  for (size_t i = 0; i < launch.constantCount; i++) slots[slotOf(launch.constants[i].name)] = launch.constants[i].value;
  gridDim = launch.grid, blockDim = launch.block;
  for (blockIdx.y = 0; blockIdx.y < gridDim.y; blockIdx.y++)
    for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++)
      for (threadIdx.y = 0; threadIdx.y < blockDim.y; threadIdx.y++)
        for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++) kernel(*reinterpret_cast<Parameter*>(parameter));
  return true;
}

// The build script adds one of these for each entry of the PTX.
#define ENTRY(name) \
  extern "C" __attribute__((visibility("default"))) bool run_##name(const Launch& launch) { return runThreads<name>(launch, name); }
