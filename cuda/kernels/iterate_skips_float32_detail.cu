#include "real.cuh"
using Real = float;
#define METHOD SKIPS
#define DETAIL 1
#include "skips.cuh"
#include "iterate.cuh"
