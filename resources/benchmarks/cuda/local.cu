// Reads a tile of shared memory over and over. Neighbours read neighbouring vectors, so no banks conflict.
struct alignas(4 * WIDTH) Words {
    unsigned lane[WIDTH];
};

__global__ void read_local(unsigned* totals, unsigned passes)
{
    __shared__ Words tile[320];
    for (unsigned k = threadIdx.x; k < 320 * WIDTH; k += blockDim.x)
        tile[k / WIDTH].lane[k % WIDTH] = k / WIDTH + k % WIDTH;
    __syncthreads();

    unsigned total = 0;
#pragma unroll 1
    for (unsigned pass = 0; pass < passes; ++pass) {
        const Words* from = tile + (threadIdx.x + pass) % 64;
#pragma unroll
        for (int k = 0; k < 256; k += 16) {
            const Words words = from[k];
            for (int lane = 0; lane < WIDTH; ++lane)
                total += words.lane[lane];
        }
    }
    totals[blockIdx.x * blockDim.x + threadIdx.x] = total;
}
