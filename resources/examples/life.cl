// One generation of Conway's Game of Life, on a board whose edges wrap around.
__kernel void life(int n, int mouse_x, int mouse_y, int mouse_down, __global const uchar* cells, __global uchar* next)
{
    int x = get_global_id(0), y = get_global_id(1);
    int left = x == 0 ? n - 1 : x - 1, right = x == n - 1 ? 0 : x + 1;
    __global const uchar* above = cells + (y == 0 ? n - 1 : y - 1) * n;
    __global const uchar* row = cells + y * n;
    __global const uchar* below = cells + (y == n - 1 ? 0 : y + 1) * n;
    int around = above[left] + above[x] + above[right] + row[left] + row[right]
               + below[left] + below[x] + below[right];
    bool drawn = mouse_down && abs(x - mouse_x) + abs(y - mouse_y) < 8;
    next[y * n + x] = around == 3 || (around == 2 && row[x]) || drawn;
}
