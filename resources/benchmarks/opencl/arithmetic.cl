// Independent chains of x = x * a + b. With a = b = 1, which the compiler cannot know, each counts its steps.
#include "vector.h"

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

typedef VECTOR(NUMBER) Values;

__kernel void multiply_add(__global ulong* totals, float a, float b, uint passes)
{
    // Floats take a twice, which spares a register's port. With integers a compiler would make that (x + 1) * a.
    const Values factor = (NUMBER)a, term = (NUMBER)((NUMBER)0.5f != 0 ? a : b);
    Values x[CHAINS];
#pragma unroll
    for (int chain = 0; chain < CHAINS; ++chain)
        x[chain] = JOIN(convert_, VECTOR(NUMBER))(lane_numbers() + (uint)(get_global_id(0) % 8 + chain * WIDTH));

#pragma unroll 1
    for (uint pass = 0; pass < passes; ++pass) {
#pragma unroll
        for (int step = 0; step < STEPS; ++step) {
#pragma unroll
            for (int chain = 0; chain < CHAINS; ++chain)
                x[chain] = x[chain] * factor + term;
        }
    }

    union {
        VECTOR(ulong) all;
        ulong lane[WIDTH];
    } sum;
    sum.all = 0;
#pragma unroll
    for (int chain = 0; chain < CHAINS; ++chain)
        sum.all += JOIN(convert_, VECTOR(ulong))(x[chain]);
    ulong total = 0;
    for (int k = 0; k < WIDTH; ++k)
        total += sum.lane[k];
    totals[get_global_id(0)] = total;
}
