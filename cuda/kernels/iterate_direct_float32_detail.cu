#include "real.cuh"
using Real = float;
#define METHOD DIRECT
#define DETAIL 1
#include "iterate.cuh"
