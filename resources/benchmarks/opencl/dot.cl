// Chains of four-byte dot products. With a = b = 1 each counts its steps in its lowest byte.
uint dot4(uint x, uint a, uint b)
{
#if NVIDIA
    asm("dp4a.u32.u32 %0, %0, %1, %2;" : "+r"(x) : "r"(a), "r"(b));
    return x;
#else
    return dot_4x8packed_uu_uint(x, a) + b;
#endif
}

__kernel void dot_products(__global uint* totals, uint a, uint b, uint passes)
{
    uint x[8];
    for (int chain = 0; chain < 8; ++chain)
        x[chain] = get_global_id(0) % 8 + chain;
#pragma unroll 1
    for (uint pass = 0; pass < passes; ++pass) {
#pragma unroll
        for (int k = 0; k < 63 * 8; ++k)
            x[k % 8] = dot4(x[k % 8], a, b);
    }
    uint total = 0;
    for (int chain = 0; chain < 8; ++chain)
        total += x[chain];
    totals[get_global_id(0)] = total % 256;
}
