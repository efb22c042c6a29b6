// The kernels of planted.h, for OpenCL.
#define KERNEL(name) __kernel void name(int n, __global const float* in, __global const int* order, __global float* out)
#define SHARED __local
#define ID ((int)get_global_id(0))
#define ID_Y ((int)get_global_id(1))
#define ITEMS ((int)get_global_size(0))
#define LANE ((int)get_local_id(0))
#define LANE_Y ((int)get_local_id(1))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define COUNT(index, value) atomic_add((__global int*)out + (index), value)
#define COUNT_SHARED(pointer, value) atomic_add(pointer, value)
#include "planted.h"
