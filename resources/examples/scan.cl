// Scans each group's values, and writes the group's total.
__kernel void scan_groups(__global const int* in, __global int* out, __global int* totals)
{
    __local int values[GROUP];
    int lane = get_local_id(0);
    values[lane] = in[get_global_id(0)];
    for (int reach = 1; reach < GROUP; reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int left = lane >= reach ? values[lane - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        values[lane] += left;
    }
    out[get_global_id(0)] = values[lane];
    if (lane == GROUP - 1)
        totals[get_group_id(0)] = values[lane];
}

// Adds the sum of all earlier groups.
__kernel void add_offsets(__global const int* offsets, __global int* out)
{
    if (get_group_id(0) > 0)
        out[get_global_id(0)] += offsets[get_group_id(0) - 1];
}
