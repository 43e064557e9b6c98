// A module of its own, so that nothing else loads it.

#include "specimens.cuh"

__global__ void cold_setter(volatile int* flag) { *flag = 1; }
