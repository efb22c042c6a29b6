// Each group sums its share in local memory and writes one partial sum.
__kernel void reduce(int n, __global const float* in, __global float* out, __local float* scratch)
{
    int lane = get_local_id(0);
    float total = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        total += in[i];
    scratch[lane] = total;
    for (int active = get_local_size(0) / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < active)
            scratch[lane] += scratch[lane + active];
    }
    if (lane == 0)
        out[get_group_id(0)] = scratch[0];
}
