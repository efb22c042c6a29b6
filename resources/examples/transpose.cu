// A tile passes through shared memory, so that reads and writes both run along rows.
__global__ void transpose(int width, int height, const float* in, float* out)
{
    __shared__ float tile[TILE][TILE + 1]; // the extra column spreads a column over the memory's banks
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    tile[y][x] = in[(top + y) * width + left + x];
    __syncthreads();
    out[(left + y) * height + top + x] = tile[x][y];
}
