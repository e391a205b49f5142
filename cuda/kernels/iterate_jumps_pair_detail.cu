#include "real.cuh"
using Real = Pair;
#define METHOD JUMPS
#define DETAIL 1
#include "jumps.cuh"
#include "iterate.cuh"
