// c = a × b. A block loads tiles of both into shared memory, and each thread sums ROWS elements of c.
__global__ void matmul(int n, const float* a, const float* b, float* c)
{
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y * ROWS;
    int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float totals[ROWS] = {0};
    for (int start = 0; start < n; start += TILE) {
        for (int r = 0; r < ROWS; ++r) {
            tile_a[y + r][x] = a[(row + r) * n + start + x];
            tile_b[y + r][x] = b[(start + y + r) * n + column];
        }
        __syncthreads();
        for (int k = 0; k < TILE; ++k)
            for (int r = 0; r < ROWS; ++r)
                totals[r] += tile_a[y + r][k] * tile_b[k][x];
        __syncthreads();
    }
    for (int r = 0; r < ROWS; ++r)
        c[(row + r) * n + column] = totals[r];
}
