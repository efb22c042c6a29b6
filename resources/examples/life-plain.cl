// The rule of the Game of Life, written as plainly as possible.
__kernel void plain(int n, __global const uchar* cells, __global uchar* next)
{
    int x = get_global_id(0), y = get_global_id(1);
    int living = 0;
    for (int down = n - 1; down <= n + 1; ++down)
        for (int across = n - 1; across <= n + 1; ++across)
            living += cells[(y + down) % n * n + (x + across) % n];
    next[y * n + x] = living == 3 || (living == 4 && cells[y * n + x]);
}
