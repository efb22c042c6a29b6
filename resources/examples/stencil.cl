// One step of heat flow on a plate whose edges wrap around.
__kernel void diffuse(int n, float rate, __global const float* heat, __global float* next)
{
    int x = get_global_id(0), y = get_global_id(1);
    float around = heat[y * n + (x + 1) % n] + heat[y * n + (x + n - 1) % n]
                 + heat[(y + 1) % n * n + x] + heat[(y + n - 1) % n * n + x];
    next[y * n + x] = (1 - 4 * rate) * heat[y * n + x] + rate * around;
}
