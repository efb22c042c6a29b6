// One step of a wave on a pond whose edges wrap around. `next` holds the step before, and gets the step after.
__global__ void wave(int n, float speed, float fade, float push, int mouse_x, int mouse_y,
                 const float* height, float* next)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    float here = height[y * n + x];
    float around = height[y * n + (x + 1) % n] + height[y * n + (x + n - 1) % n]
                 + height[(y + 1) % n * n + x] + height[(y + n - 1) % n * n + x];
    float moved = fade * (2 * here + speed * speed * (around - 4 * here) - fade * next[y * n + x]);
    int dx = x - mouse_x, dy = y - mouse_y;
    next[y * n + x] = dx * dx + dy * dy < 25 ? moved + push : moved;
}
