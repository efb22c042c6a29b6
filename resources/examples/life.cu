// One generation of Conway's Game of Life, on a board whose edges wrap around.
__global__ void life(int n, int mouse_x, int mouse_y, int mouse_down, const unsigned char* cells, unsigned char* next)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    int left = x == 0 ? n - 1 : x - 1, right = x == n - 1 ? 0 : x + 1;
    const unsigned char* above = cells + (y == 0 ? n - 1 : y - 1) * n;
    const unsigned char* row = cells + y * n;
    const unsigned char* below = cells + (y == n - 1 ? 0 : y + 1) * n;
    int around = above[left] + above[x] + above[right] + row[left] + row[right]
               + below[left] + below[x] + below[right];
    bool drawn = mouse_down && abs(x - mouse_x) + abs(y - mouse_y) < 8;
    next[y * n + x] = around == 3 || (around == 2 && row[x]) || drawn;
}
