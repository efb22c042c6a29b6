// Atomic additions with no contention: each thread has a counter of its own.
__global__ void add_global(unsigned* counters, unsigned amount, unsigned passes)
{
#pragma unroll 8
    for (unsigned pass = 0; pass < passes; ++pass)
        atomicAdd(&counters[blockIdx.x * blockDim.x + threadIdx.x], amount);
}

__global__ void add_local(unsigned* counters, unsigned amount, unsigned passes)
{
    __shared__ unsigned own[1024];
    own[threadIdx.x] = 0;
#pragma unroll 8
    for (unsigned pass = 0; pass < passes; ++pass)
        atomicAdd(&own[threadIdx.x], amount);
    __syncthreads();
    counters[blockIdx.x * blockDim.x + threadIdx.x] = own[threadIdx.x];
}
