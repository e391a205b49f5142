#include "real.cuh"
using Real = Pair;
#define METHOD DIRECT
#define DETAIL 0
#include "iterate.cuh"
