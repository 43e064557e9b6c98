#include "kernels/wait.cuh"

#define __syncthreads()
#define __syncwarp(...)
#define __syncthreads_count(vote) int(vote)
#define __syncthreads_and(vote) int(vote)
#define __syncthreads_or(vote) int(vote)

#include "kernels/barrier.cu"
