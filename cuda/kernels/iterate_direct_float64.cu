#include "real.cuh"
using Real = double;
#define METHOD DIRECT
#define DETAIL 0
#include "iterate.cuh"
