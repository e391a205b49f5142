#include "real.cuh"
using Real = double;
#define METHOD DIRECT
#define DETAIL 1
#include "iterate.cuh"
