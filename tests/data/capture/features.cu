// Launches one kernel for each thing that capturing CUDA has to handle, and prints a sum of all results.
#include <cstdio>
#include <thread>
#include <vector>

constexpr int n = 4096;

struct Operands {
    const float* x;
    float* y;
    int count;
    float gain;
};

__constant__ float taps[4];

__global__ void in_struct(Operands p) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < p.count) p.y[i] = p.gain * p.x[i]; }
__global__ void overlapping(const float* x, const float* next, float* y) { int i = blockIdx.x * blockDim.x + threadIdx.x; y[i] = next[i] - x[i]; }
__global__ void with_constant(float* y) { int i = blockIdx.x * blockDim.x + threadIdx.x; y[i] += taps[i % 4]; }
__global__ void reversed(float* y)
{
    extern __shared__ float tile[];
    tile[threadIdx.x] = y[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    y[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
template <int Step> __global__ void add(float* y) { y[blockIdx.x * blockDim.x + threadIdx.x] += Step; }
__global__ void graph_first(const float* x, float* y) { int i = blockIdx.x * blockDim.x + threadIdx.x; y[i] += x[i]; }
__global__ void graph_second(const float* y, float* z) { int i = blockIdx.x * blockDim.x + threadIdx.x; z[i] += 2 * y[i]; }
__global__ void summed(const float* x, float* total) { atomicAdd(total, x[blockIdx.x * blockDim.x + threadIdx.x] * 0.37f); }
__global__ void sampled(cudaTextureObject_t t, float* y) { y[blockIdx.x * 64 + threadIdx.x] += tex2D<float>(t, threadIdx.x + 0.75f, blockIdx.x + 0.5f); }
__global__ void rows(float** table) { table[blockIdx.x][threadIdx.x] += blockIdx.x + 1; }

int main()
{
    std::vector<float> host(4 * n);
    for (int i = 0; i < 4 * n; ++i)
        host[i] = i % 101 * 0.25f;
    float *pool, *total, **table;
    cudaMalloc(&pool, 4 * n * sizeof(float));
    cudaMalloc(&total, sizeof(float));
    cudaMalloc(&table, 2 * sizeof(float*));
    cudaMemcpy(pool, host.data(), 4 * n * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemset(total, 0, sizeof(float));
    float *x = pool, *y = pool + 2 * n, *z = pool + 3 * n, *both[] = {y, z};
    cudaMemcpy(table, both, sizeof both, cudaMemcpyHostToDevice);
    const float weights[] = {1, 2, 3, 4};
    cudaMemcpyToSymbol(taps, weights, sizeof weights);

    in_struct<<<n / 256, 256>>>({x, y, n, 1.5f});
    overlapping<<<n / 256, 256>>>(x, x + 1, z);
    with_constant<<<n / 256, 256>>>(y);
    reversed<<<n / 256, 256, 256 * sizeof(float)>>>(y);
    summed<<<n / 256, 256>>>(x, total);
    rows<<<2, 256>>>(table);

    cudaArray_t array;
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&array, &format, 64, 64);
    cudaMemcpy2DToArray(array, 0, 0, host.data(), 256, 256, 64, cudaMemcpyHostToDevice);
    cudaResourceDesc resource{};
    resource.res.array.array = array;
    cudaTextureDesc sampling{};
    sampling.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    sampled<<<64, 64>>>(texture, y);
    cudaDeviceSynchronize();

    cudaStream_t first, second;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    std::thread other([&] { for (int k = 0; k < 50; ++k) add<1><<<n / 256, 256, 0, first>>>(y); });
    for (int k = 0; k < 70; ++k)
        add<2><<<n / 256, 256, 0, second>>>(z);
    other.join();
    cudaDeviceSynchronize();

    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(y, 0, 64, first);
    graph_first<<<n / 256, 256, 0, first>>>(x, y);
    cudaMemcpyAsync(y, x, 128, cudaMemcpyDeviceToDevice, first);
    graph_second<<<n / 256, 256, 0, first>>>(y, z);
    cudaStreamEndCapture(first, &graph);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphDestroy(graph);
    for (int k = 0; k < 3; ++k)
        cudaGraphLaunch(executable, first);
    cudaDeviceSynchronize();

    cudaMemcpy(host.data(), pool, 4 * n * sizeof(float), cudaMemcpyDeviceToHost);
    double sum = 0;
    for (int i = 0; i < 4 * n; ++i)
        sum += host[i] * (i % 7 + 1.0);
    std::printf("%.17g %s\n", sum, cudaGetErrorName(cudaGetLastError()));
}
