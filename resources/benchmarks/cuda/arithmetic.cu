// Independent chains of x = x * a + b. With a = b = 1, which the compiler cannot know, each counts its steps.
using uint = unsigned;
using ulong = unsigned long;

// Two halves in one register, in PTX so that no header is needed.
struct half_pair {
    unsigned bits;

    half_pair() = default;
    __device__ half_pair(float value)
    {
        // The shuffle hides that the halves are equal: such an operand would keep to one of the two pipes.
        unsigned short half;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
        bits = __shfl_xor_sync(~0u, half * 0x10001u, 0);
    }
    __device__ explicit operator ulong() const
    {
        float low, high;
        asm("{ .reg .f16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h; }"
            : "=f"(low), "=f"(high) : "r"(bits));
        return ulong(low + high);
    }
};

// Floats take a twice, which spares a register's port. With integers a compiler would make that (x + 1) * a.
template <class Value>
__device__ Value step(Value x, Value a, Value b)
{
    return x * a + (Value(0.5f) != 0 ? a : b);
}

#if __CUDA_ARCH__ >= 530
__device__ half_pair step(half_pair x, half_pair a, half_pair)
{
    asm("fma.rn.f16x2 %0, %0, %1, %1;" : "+r"(x.bits) : "r"(a.bits));
    return x;
}
#endif

__global__ void multiply_add(unsigned long long* totals, float a, float b, unsigned passes)
{
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    const NUMBER factor = NUMBER(a), term = NUMBER(b);
    NUMBER x[CHAINS];
    for (int chain = 0; chain < CHAINS; ++chain)
        x[chain] = NUMBER(thread % 8 + chain);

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
