#include "real.cuh"
using Real = double;
#define METHOD SKIPS
#define DETAIL 1
#include "skips.cuh"
#include "iterate.cuh"
