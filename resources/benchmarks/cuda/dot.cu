// Chains of four-byte dot products. With a = b = 1 each counts its steps in its lowest byte.
__global__ void dot_products(unsigned* totals, unsigned a, unsigned b, unsigned passes)
{
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned x[8];
    for (int chain = 0; chain < 8; ++chain)
        x[chain] = thread % 8 + chain;
#pragma unroll 1
    for (unsigned pass = 0; pass < passes; ++pass) {
#pragma unroll
        for (int k = 0; k < 63 * 8; ++k)
            asm("dp4a.u32.u32 %0, %0, %1, %2;" : "+r"(x[k % 8]) : "r"(a), "r"(b));
    }
    unsigned total = 0;
    for (int chain = 0; chain < 8; ++chain)
        total += x[chain];
    totals[thread] = total % 256;
}
