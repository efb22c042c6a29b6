// c = a × b. A group loads tiles of both into local memory, and each work-item sums ROWS elements of c.
__kernel void matmul(int n, __global const float* a, __global const float* b, __global float* c)
{
    // Aligned, so that NVIDIA's OpenCL compiler can load four floats at once, as its CUDA compiler does.
    __local float tile_a[TILE][TILE] __attribute__((aligned(16))), tile_b[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1) * ROWS;
    int column = get_global_id(0), row = get_global_id(1) * ROWS;
    float totals[ROWS] = {0};
    for (int start = 0; start < n; start += TILE) {
        for (int r = 0; r < ROWS; ++r) {
            tile_a[y + r][x] = a[(row + r) * n + start + x];
            tile_b[y + r][x] = b[(start + y + r) * n + column];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; ++k)
            for (int r = 0; r < ROWS; ++r)
                totals[r] += tile_a[y + r][k] * tile_b[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int r = 0; r < ROWS; ++r)
        c[(row + r) * n + column] = totals[r];
}
