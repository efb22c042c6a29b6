// Counts in local memory first, so that few atomics reach global memory.
__kernel void histogram(int n, __global const uchar* data, __global uint* bins)
{
    __local uint counts[BINS];
    for (int b = get_local_id(0); b < BINS; b += get_local_size(0))
        counts[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&counts[data[i] % BINS]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int b = get_local_id(0); b < BINS; b += get_local_size(0))
        atomic_add(&bins[b], counts[b]);
}
