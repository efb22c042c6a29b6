// c = a × b, one thread for each element of c.
__global__ void matmul(int n, const float* a, const float* b, float* c)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float total = 0;
    for (int k = 0; k < n; ++k)
        total += a[row * n + k] * b[k * n + column];
    c[row * n + column] = total;
}
