// Scans each block's values, and writes the block's total.
__global__ void scan_groups(const int* in, int* out, int* totals)
{
    __shared__ int values[GROUP];
    int lane = threadIdx.x, i = blockIdx.x * GROUP + lane;
    values[lane] = in[i];
    for (int reach = 1; reach < GROUP; reach *= 2) {
        __syncthreads();
        int left = lane >= reach ? values[lane - reach] : 0;
        __syncthreads();
        values[lane] += left;
    }
    out[i] = values[lane];
    if (lane == GROUP - 1)
        totals[blockIdx.x] = values[lane];
}

// Adds the sum of all earlier blocks.
__global__ void add_offsets(const int* offsets, int* out)
{
    if (blockIdx.x > 0)
        out[blockIdx.x * GROUP + threadIdx.x] += offsets[blockIdx.x - 1];
}
