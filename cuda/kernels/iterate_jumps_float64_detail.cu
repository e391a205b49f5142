#include "real.cuh"
using Real = double;
#define METHOD JUMPS
#define DETAIL 1
#include "jumps.cuh"
#include "iterate.cuh"
