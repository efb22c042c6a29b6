// Independent chains of x = x * a + b. With a = b = 1, which the compiler cannot know, each counts its steps.
using uint = unsigned;
using ulong = unsigned long long;

// Two halves in one register, in PTX so that no header is needed.
struct half_pair {
    unsigned bits;

    half_pair() = default;
    __device__ half_pair(float value)
    {
        asm("{ .reg .f16 h; cvt.rn.f16.f32 h, %1; mov.b32 %0, {h, h}; }" : "=r"(bits) : "f"(value));
    }
    __device__ explicit operator ulong() const
    {
        float low, high;
        asm("{ .reg .f16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h; }"
            : "=f"(low), "=f"(high) : "r"(bits));
        return ulong(low + high);
    }
};

template <class Value>
__device__ Value step(Value x, Value a, Value b)
{
    return x * a + b;
}

#if __CUDA_ARCH__ >= 530
__device__ half_pair step(half_pair x, half_pair a, half_pair b)
{
    asm("fma.rn.f16x2 %0, %0, %1, %2;" : "+r"(x.bits) : "r"(a.bits), "r"(b.bits));
    return x;
}
#endif

__global__ void multiply_add(unsigned long long* totals, float a, float b, unsigned passes)
{
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    const T factor = T(a), term = T(b);
    T x[CHAINS];
    for (int chain = 0; chain < CHAINS; ++chain)
        x[chain] = T(thread % 8 + chain);

#pragma unroll 1
    for (unsigned pass = 0; pass < passes; ++pass) {
#pragma unroll
        for (int k = 0; k < STEPS * CHAINS; ++k)
            x[k % CHAINS] = step(x[k % CHAINS], factor, term);
    }

    ulong total = 0;
    for (int chain = 0; chain < CHAINS; ++chain)
        total += ulong(x[chain]);
    totals[thread] = total;
}
