#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef struct {
    int x;
    double sqrt_x, curt_x, x_sq, x_cu;
} Powers;

// A grid-stride loop: any number of work-items covers any number of rows.
__kernel void computePowers(__global Powers* table, int N)
{
    for (int i = get_global_id(0); i < N; i += get_global_size(0)) {
        double x = table[i].x;
        table[i].sqrt_x = sqrt(x);
        table[i].curt_x = cbrt(x);
        table[i].x_sq = x * x;
        table[i].x_cu = x * x * x;
    }
}
