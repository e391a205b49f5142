#include "real.cuh"
using Real = Pair;
#define METHOD SKIPS
#define DETAIL 0
#include "skips.cuh"
#include "iterate.cuh"
