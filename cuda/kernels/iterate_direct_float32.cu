#include "real.cuh"
using Real = float;
#define METHOD DIRECT
#define DETAIL 0
#include "iterate.cuh"
