// Each block sums its share in shared memory and writes one partial sum.
__global__ void reduce(int n, const float* in, float* out)
{
    extern __shared__ float scratch[];
    int lane = threadIdx.x;
    float total = 0;
    for (int i = blockIdx.x * blockDim.x + lane; i < n; i += gridDim.x * blockDim.x)
        total += in[i];
    scratch[lane] = total;
    for (int active = blockDim.x / 2; active > 0; active /= 2) {
        __syncthreads();
        if (lane < active)
            scratch[lane] += scratch[lane + active];
    }
    if (lane == 0)
        out[blockIdx.x] = scratch[0];
}
