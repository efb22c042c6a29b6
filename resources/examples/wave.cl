// One step of a wave on a pond whose edges wrap around. `next` holds the step before, and gets the step after.
__kernel void wave(int n, float speed, float fade, float push, int mouse_x, int mouse_y,
                 __global const float* height, __global float* next)
{
    int x = get_global_id(0), y = get_global_id(1);
    float here = height[y * n + x];
    float around = height[y * n + (x + 1) % n] + height[y * n + (x + n - 1) % n]
                 + height[(y + 1) % n * n + x] + height[(y + n - 1) % n * n + x];
    float moved = fade * (2 * here + speed * speed * (around - 4 * here) - fade * next[y * n + x]);
    int dx = x - mouse_x, dy = y - mouse_y;
    next[y * n + x] = dx * dx + dy * dy < 25 ? moved + push : moved;
}
