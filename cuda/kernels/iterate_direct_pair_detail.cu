#include "real.cuh"
using Real = Pair;
#define METHOD DIRECT
#define DETAIL 1
#include "iterate.cuh"
