// One step of heat flow on a plate whose edges wrap around.
__global__ void diffuse(int n, float rate, const float* heat, float* next)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float around = heat[y * n + (x + 1) % n] + heat[y * n + (x + n - 1) % n]
                 + heat[(y + 1) % n * n + x] + heat[(y + n - 1) % n * n + x];
    next[y * n + x] = (1 - 4 * rate) * heat[y * n + x] + rate * around;
}
