// Atomic additions with no contention: each work-item has a counter of its own.
__kernel void add_global(__global uint* counters, uint amount, uint passes, uint spacing)
{
#pragma unroll 8
    for (uint pass = 0; pass < passes; ++pass)
        atomic_add(&counters[get_global_id(0) * spacing], amount);
}

__kernel void add_local(__global uint* counters, uint amount, uint passes, uint spacing)
{
    __local uint own[1024];
    own[get_local_id(0)] = 0;
#pragma unroll 8
    for (uint pass = 0; pass < passes; ++pass)
        atomic_add(&own[get_local_id(0)], amount);
    counters[get_global_id(0) * spacing] = own[get_local_id(0)];
}
