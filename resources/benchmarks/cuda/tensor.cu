// Keeps the tensor cores busy with dense matrix products: by wgmma on Hopper, elsewhere by mma.sync.
// A holds ones. B holds ones and minus ones in turns, so that the sums stay exact in every format; the very
// last product adds where it would have subtracted, which shows in every element.
#define FP16 1
#define BF16 2
#define TF32 3
#define FP8 4
#define INT8 5

// ONE and MINUS_ONE fill a register. WIDE is wgmma's shape and types, and NARROW is mma's.
#if FORMAT == FP16
constexpr unsigned ONE = 0x3c003c00, MINUS_ONE = 0xbc00bc00;
#define WIDE "m64n256k16.f32.f16.f16"
#define SCALES ", 1, 1, 0"
#define NARROW "m16n8k16.row.col.f32.f16.f16.f32"
#elif FORMAT == BF16
constexpr unsigned ONE = 0x3f803f80, MINUS_ONE = 0xbf80bf80;
#define WIDE "m64n256k16.f32.bf16.bf16"
#define SCALES ", 1, 1, 0"
#define NARROW "m16n8k16.row.col.f32.bf16.bf16.f32"
#elif FORMAT == TF32
constexpr unsigned ONE = 0x3f800000, MINUS_ONE = 0xbf800000;
#define WIDE "m64n256k8.f32.tf32.tf32"
#define SCALES ", 1, 1"
#define NARROW "m16n8k8.row.col.f32.tf32.tf32.f32"
#elif FORMAT == FP8
constexpr unsigned ONE = 0x38383838, MINUS_ONE = 0xb8b8b8b8;
#define WIDE "m64n256k32.f32.e4m3.e4m3"
#define SCALES ", 1, 1"
#define NARROW "m16n8k32.row.col.f32.e4m3.e4m3.f32"
#else
constexpr unsigned ONE = 0x01010101, MINUS_ONE = 0xffffffff;
#define WIDE "m64n256k32.s32.s8.s8"
#define SCALES ""
#define NARROW "m16n8k32.row.col.s32.s8.s8.s32"
#endif

#if FORMAT == INT8
using Sum = int;
#define SUM(k) "+r"(d[k])
#else
using Sum = float;
#define SUM(k) "+f"(d[k])
#endif
#define SUM4(k) SUM(k), SUM(k + 1), SUM(k + 2), SUM(k + 3)
#define SUM16(k) SUM4(k), SUM4(k + 4), SUM4(k + 8), SUM4(k + 12)
#define SUM64(k) SUM16(k), SUM16(k + 16), SUM16(k + 32), SUM16(k + 48)

#if WGMMA
#define SUM_REGISTERS \
    "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
    "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31," \
    "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
    "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63," \
    "%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79," \
    "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95," \
    "%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111," \
    "%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"

// Four warps add A (64 rows, in registers) times B (256 columns, in shared memory) to their sums.
__device__ __forceinline__ void multiply(Sum* d, unsigned a, unsigned long long b)
{
    asm volatile("wgmma.mma_async.sync.aligned." WIDE " {" SUM_REGISTERS "}, {%128,%128,%128,%128}, %129, 1" SCALES ";"
                 : SUM64(0), SUM64(64) : "r"(a), "l"(b));
}

// Unswizzled blocks of 8 rows by 16 bytes: 128 bytes to the next in depth, 256 to the next 8 columns.
__device__ unsigned long long describe(const unsigned* tile)
{
    return (__cvta_generic_to_shared(tile) & 0x3ffff) >> 4 | 8ull << 16 | 16ull << 32;
}

__global__ void __launch_bounds__(256) multiply_matrices(int* totals, unsigned passes)
{
    // Three quarters of B are zeros. They take the same time, but less power, so the clock stays steady.
    __shared__ __align__(128) unsigned tiles[2][2048];
    for (unsigned k = threadIdx.x; k < 2048; k += blockDim.x) {
        tiles[0][k] = k % 4 == 0 ? ONE : 0;
        tiles[1][k] = k % 4 == 0 ? MINUS_ONE : 0;
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();

    const unsigned long long plus = describe(tiles[0]), minus = describe(tiles[1]);
    const unsigned a = tiles[0][4 * threadIdx.x];
    Sum d[128] = {};
#pragma unroll 1
    for (unsigned left = passes; left > 0; --left) {
        asm volatile("wgmma.fence.sync.aligned;" : SUM64(0), SUM64(64)::"memory");
#pragma unroll
        for (int k = 0; k < 8; ++k)
            multiply(d, a, k % 2 == 0 || (k == 7 && left == 1) ? plus : minus);
        asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
        asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
    }
    asm volatile("wgmma.wait_group.sync.aligned 0;" : SUM64(0), SUM64(64)::"memory");

    Sum total = 0;
#pragma unroll
    for (int k = 0; k < 128; ++k)
        total += d[k];
    totals[blockIdx.x * blockDim.x + threadIdx.x] = int(total) / 32;
}
#else
// One warp adds A (16 rows) times B (8 columns) to its sums. Turing has only smaller shapes.
__device__ __forceinline__ void multiply(Sum* d, unsigned a, unsigned b)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned." NARROW " {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%5,%5}, {%0,%1,%2,%3};"
                 : SUM4(0) : "r"(a), "r"(b));
#elif FORMAT == FP16
    for (int k = 0; k < 2; ++k)
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%5}, {%0,%1,%2,%3};"
                     : SUM4(0) : "r"(a), "r"(b));
#else
    for (int k = 0; k < 4; ++k)
        asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
                     : SUM(k % 2 * 2), SUM(k % 2 * 2 + 1) : "r"(a), "r"(b));
#endif
}

__global__ void __launch_bounds__(256) multiply_matrices(int* totals, unsigned passes)
{
    // Different starts keep the compiler from merging the eight chains.
    Sum d[32];
    for (int k = 0; k < 32; ++k)
        d[k] = k;
#pragma unroll 1
    for (unsigned left = passes; left > 0; --left) {
#pragma unroll
        for (int k = 0; k < 64; ++k)
            multiply(d + k % 8 * 4, ONE, k / 8 % 2 == 0 || (k / 8 == 7 && left == 1) ? ONE : MINUS_ONE);
    }
    Sum total = 0;
    for (int k = 0; k < 32; ++k)
        total += d[k] - k;
    totals[blockIdx.x * blockDim.x + threadIdx.x] = int(total) / 32;
}
#endif
