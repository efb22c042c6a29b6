// Follows a chain of dependent loads that visits each cache line of a set once, in an order that no
// prefetcher guesses. The quadratic is a permutation if the count of lines has no prime factor above 7.
uint place(ulong k, uint lines)
{
    return k * ((k * 2310 + 104729) % lines) % lines;
}

__kernel void link_lines(__global uint* chain, uint lines, uint stride)
{
    const uint k = get_global_id(0);
    if (k < lines)
        chain[place(k, lines) * stride] = place(k + 1, lines) * stride;
}

// The group first touches `warm` lines, so that its own caches hold what they can. Then one item walks.
__kernel void chase(__global const uint* chain, __global uint* end, uint stride, uint warm, uint steps)
{
    uint seen = 0;
#pragma unroll 4
    for (uint k = get_local_id(0); k < warm; k += get_local_size(0))
        seen |= chain[k * stride];
    if (seen % stride != 0)
        end[1] = seen;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) != 0)
        return;
    uint at = 0;
    for (uint step = 0; step < steps; ++step)
        at = chain[at];
    end[0] = at / stride;
}
