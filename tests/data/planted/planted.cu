// The kernels of planted.h, for CUDA, and those whose causes only its compiler shows.
#define KERNEL(name) __global__ void name(int n, const float* in, const int* order, float* out)
#define SHARED __shared__
#define ID ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define ID_Y ((int)(blockIdx.y * blockDim.y + threadIdx.y))
#define ITEMS ((int)(gridDim.x * blockDim.x))
#define LANE ((int)threadIdx.x)
#define LANE_Y ((int)threadIdx.y)
#define SYNC __syncthreads()
#define COUNT(index, value) atomicAdd((int*)out + (index), value)
#define COUNT_SHARED(pointer, value) atomicAdd(pointer, value)
#include "planted.h"

KERNEL(indexed_array)
{
    float taps[32];
    for (int k = 0; k < 32; ++k)
        taps[k] = in[ID] * k + 1; // spills
    out[ID] = FIXED ? in[ID] * (order[ID] & 31) + 1 : taps[order[ID] & 31];
}

__global__ void __launch_bounds__(256, FIXED ? 1 : 8) tight_bounds(int n, const float* in, const int* order, float* out) // spills
{
    float x[48], total = 0;
#pragma unroll
    for (int k = 0; k < 48; ++k)
        x[k] = in[(ID + 256 * k) & (n - 1)];
    for (int pass = 0; pass < 8 + order[0] % 2; ++pass) {
#pragma unroll
        for (int k = 0; k < 48; ++k)
            x[k] = x[k] * 0.5f + x[(k + 7) % 48] * 0.25f;
    }
#pragma unroll
    for (int k = 0; k < 48; ++k)
        total += x[k];
    out[ID] = total;
}
