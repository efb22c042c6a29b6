// Reads a tile of local memory over and over. Neighbours read neighbouring vectors, so no banks conflict.
#include "vector.h"

__kernel void read_local(__global uint* totals, uint passes)
{
    __local Words tile[320];
    for (uint k = get_local_id(0); k < 320; k += get_local_size(0))
        tile[k] = k + lane_numbers();
    barrier(CLK_LOCAL_MEM_FENCE);

    Words even = 0, odd = 0;
#pragma unroll 1
    for (uint pass = 0; pass < passes; ++pass) {
        __local const Words* from = tile + (get_local_id(0) + pass) % 64;
#pragma unroll
        for (int k = 0; k < 256; k += 32) {
            even += from[k];
            odd += from[k + 16];
        }
    }
    totals[get_global_id(0)] = sum_of_lanes(even + odd);
}
