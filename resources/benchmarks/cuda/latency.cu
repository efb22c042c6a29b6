// Follows a chain of dependent loads that visits each cache line of a set once, in an order that no
// prefetcher guesses. The quadratic is a permutation if the count of lines has no prime factor above 7.
__device__ unsigned place(unsigned long long k, unsigned lines)
{
    return k * ((k * 2310 + 104729) % lines) % lines;
}

__global__ void link_lines(unsigned* chain, unsigned lines, unsigned stride)
{
    const unsigned k = blockIdx.x * blockDim.x + threadIdx.x;
    if (k < lines)
        chain[place(k, lines) * stride] = place(k + 1, lines) * stride;
}

// The block first touches `warm` lines, so that its own caches hold what they can. Then one thread walks.
__global__ void chase(const unsigned* chain, unsigned* end, unsigned stride, unsigned warm, unsigned steps)
{
    unsigned seen = 0;
#pragma unroll 4
    for (unsigned k = threadIdx.x; k < warm; k += blockDim.x)
        seen |= chain[k * stride];
    if (seen % stride != 0)
        end[1] = seen;
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    unsigned at = 0;
    for (unsigned step = 0; step < steps; ++step)
        at = chain[at];
    end[0] = at / stride;
}
