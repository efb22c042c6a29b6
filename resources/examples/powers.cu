struct Powers {
    int x;
    double sqrt_x, curt_x, x_sq, x_cu;
};

// A grid-stride loop: any number of threads covers any number of rows.
__global__ void computePowers(Powers* table, int N)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < N; i += gridDim.x * blockDim.x) {
        double x = table[i].x;
        table[i].sqrt_x = sqrt(x);
        table[i].curt_x = cbrt(x);
        table[i].x_sq = x * x;
        table[i].x_cu = x * x * x;
    }
}
