#include "kernels/wait.cuh"

#define cudaGridDependencySynchronize()
#define wait_in_view(...) (trigger(), wait_in_view(__VA_ARGS__))

#include "kernels/dependent.cu"
