__global__ void compute(int n, const float* x, float* y)
{
    for (int k = 0; k < PER_ITEM; ++k) {
        int i = (blockIdx.x + k * gridDim.x) * blockDim.x + threadIdx.x;
        if (i < n)
            y[i] = 2 * x[i];
    }
}
