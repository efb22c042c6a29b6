// Streams through global memory. Word i holds hash(i) - hash(i + 1): noise that no hardware compresses, and
// yet the sum of any stretch is known from its two ends.
constexpr unsigned sumCount = 4096;

struct alignas(4 * WIDTH) Words {
    unsigned lane[WIDTH];
};

__device__ Words noise(unsigned vector)
{
    Words words;
    for (int k = 0; k < WIDTH; ++k) {
        const unsigned here = (vector * WIDTH + k) * 0x9e3779b1u, next = here + 0x9e3779b1u;
        words.lane[k] = ((here ^ here >> 15) - (next ^ next >> 15)) * 0x85ebca77u;
    }
    return words;
}

__device__ unsigned sum_of_lanes(Words words)
{
    unsigned sum = 0;
    for (int k = 0; k < WIDTH; ++k)
        sum += words.lane[k];
    return sum;
}

// A block takes one stretch of memory, row by row.
__device__ unsigned first_vector(unsigned rows)
{
    return blockIdx.x * blockDim.x * rows + threadIdx.x;
}

__global__ void write_words(unsigned* data, unsigned rows)
{
    const unsigned first = first_vector(rows);
    for (unsigned row = 0; row < rows; ++row)
        ((Words*)data)[first + row * blockDim.x] = noise(first + row * blockDim.x);
}

__global__ void read_words(const unsigned* __restrict__ data, unsigned* sums, unsigned rows)
{
    const Words* from = (const Words*)data + first_vector(rows);
    unsigned sum = 0;
#pragma unroll 1
    for (unsigned row = 0; row < rows; row += 4, from += 4 * blockDim.x) {
        const Words a = from[0], b = from[blockDim.x], c = from[2 * blockDim.x], d = from[3 * blockDim.x];
        sum += sum_of_lanes(a) + sum_of_lanes(b) + sum_of_lanes(c) + sum_of_lanes(d);
    }
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(&sums[(blockIdx.x * 32 + threadIdx.x / 32) % sumCount], sum);
}

__global__ void copy_words(const unsigned* __restrict__ data, unsigned* __restrict__ copy, unsigned rows)
{
    const unsigned first = first_vector(rows);
#pragma unroll 4
    for (unsigned row = 0; row < rows; ++row)
        ((Words*)copy)[first + row * blockDim.x] = ((const Words*)data)[first + row * blockDim.x];
}

// Each block goes round the whole set, from a start of its own. The starts are evenly spread, so that no
// block finds in a cache what another has just fetched.
__global__ void circle(const unsigned* __restrict__ data, unsigned* sums, unsigned vectors, unsigned rows)
{
    const unsigned start = (unsigned long long)(blockIdx.x * 7919 % gridDim.x) * (vectors / blockDim.x / 2) / gridDim.x * 2;
    unsigned at = start * blockDim.x + threadIdx.x, sum = 0;
#pragma unroll 2
    for (unsigned row = 0; row < rows; row += 2) {
        const Words a = ((const Words*)data)[at], b = ((const Words*)data)[at + blockDim.x];
        sum += sum_of_lanes(a) + sum_of_lanes(b);
        at += 2 * blockDim.x;
        at = at < vectors ? at : at - vectors;
    }
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(&sums[blockIdx.x], sum);
}
