#define DEVICE __device__
#include "features.h"
template <class T> __device__ T f(T a, int k) {
    if (k == 0) return a;
    return twice(a) + twice(k);
}
template <class T, int N> __global__ void features(int n, const T* __restrict__ x, T* y, P* p) {
    __shared__ T tile[4][16];
    int i = blockIdx.x * blockDim.x + threadIdx.x, l = threadIdx.x;
    T sum = 0, w[N];
    #pragma unroll
    for (int j = 0; j < N; j++) { w[j] = SQR(x[i + j]); sum += f(w[j], j); }
    int a = 1, b = 2;
    SWAP(int, a, b);
    tile[l / 16][l % 16] = sum;
    __syncthreads();
    float4 v = reinterpret_cast<const float4*>(x)[i / 4];
    auto add = [&](float by) { v.y += by; }; add(__shfl_xor_sync(~0u, sum, 1));
    P q = p[i];
    q.id = a;
    p[i].pos.z = v.x; p[i].m[1]++;
    const T* r = x + 3;
    switch (i % 2) { case 0: b = 5; break; default: b = 7; }
    do { --b; } while (b > 5);
    atomicAdd(&p[0].id, 1);
    y[i] = tile[0][1] + *r;
}
