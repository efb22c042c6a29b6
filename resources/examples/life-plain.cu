// The rule of the Game of Life, written as plainly as possible.
__global__ void plain(int n, const unsigned char* cells, unsigned char* next)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    int living = 0;
    for (int down = n - 1; down <= n + 1; ++down)
        for (int across = n - 1; across <= n + 1; ++across)
            living += cells[(y + down) % n * n + (x + across) % n];
    next[y * n + x] = living == 3 || (living == 4 && cells[y * n + x]);
}
