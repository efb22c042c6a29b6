__kernel void compute(int n, __global const float* x, __global float* y)
{
    for (int k = 0; k < PER_ITEM; ++k) {
        int i = get_global_id(0) + k * get_global_size(0);
        if (i < n)
            y[i] = 2 * x[i];
    }
}
