// Streams through global memory. Word i holds hash(i) - hash(i + 1): noise that no hardware compresses, and
// yet the sum of any stretch is known from its two ends.
#include "vector.h"

#define SUMS 4096
#ifndef STREAMS
#define STREAMS 0
#endif

Words noise(uint vector)
{
    const Words here = vector * (WIDTH * 0x9e3779b1u) + lane_numbers() * 0x9e3779b1u, next = here + 0x9e3779b1u;
    return ((here ^ here >> 15) - (next ^ next >> 15)) * 0x85ebca77u;
}

// A group takes one stretch of memory, row by row.
uint first_vector(uint rows)
{
    return (uint)get_group_id(0) * (uint)get_local_size(0) * rows + (uint)get_local_id(0);
}

__kernel void write_words(__global uint* data, uint rows)
{
    const uint first = first_vector(rows), group = get_local_size(0);
    for (uint row = 0; row < rows; ++row)
        ((__global Words*)data)[first + row * group] = noise(first + row * group);
}

__kernel void read_words(__global const uint* restrict data, __global uint* sums, uint rows)
{
    __global const Words* from = (__global const Words*)data + first_vector(rows);
    const size_t group = get_local_size(0);
    Words sum = 0;
#if STREAMS
    // A CPU's prefetchers do best with several streams, each in pages of its own.
    for (uint row = 0; row < rows; row += STREAMS * 256, from += STREAMS * 256 * group) {
        for (uint at = 0; at < 256; ++at) {
#pragma unroll
            for (uint stream = 0; stream < STREAMS; ++stream)
                sum += from[(stream * 256 + at) * group];
        }
    }
#else
    for (uint row = 0; row < rows; row += 4, from += 4 * group)
        sum += (from[0] + from[group]) + (from[2 * group] + from[3 * group]);
#endif
    atomic_add(&sums[get_global_id(0) % SUMS], sum_of_lanes(sum));
}

__kernel void copy_words(__global const uint* restrict data, __global uint* restrict copy, uint rows)
{
    const uint first = first_vector(rows), group = get_local_size(0);
#pragma unroll 4
    for (uint row = 0; row < rows; ++row)
        ((__global Words*)copy)[first + row * group] = ((__global const Words*)data)[first + row * group];
}

// Each group goes round the whole set, from a start of its own. The starts are evenly spread, so that no
// group finds in a cache what another has just fetched.
__kernel void circle(__global const uint* restrict data, __global uint* sums, uint vectors, uint rows)
{
    const uint group = get_local_size(0), groups = get_num_groups(0);
    const uint start = (ulong)(get_group_id(0) * 7919 % groups) * (vectors / group / 2) / groups * 2;
    uint at = start * group + get_local_id(0);
    Words sum = 0;
#pragma unroll 4
    for (uint row = 0; row < rows; row += 2) {
        sum += ((__global const Words*)data)[at] + ((__global const Words*)data)[at + group];
        at += 2 * group;
        at = at < vectors ? at : at - vectors;
    }
    atomic_add(&sums[get_group_id(0)], sum_of_lanes(sum));
}
