#include "real.cuh"
using Real = float;
#define METHOD JUMPS
#define DETAIL 0
#include "jumps.cuh"
#include "iterate.cuh"
