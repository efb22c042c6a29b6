__kernel void compute(int n, __global const float* x, __global float* y)
{
    int i = get_global_id(0);
    if (i < n)
        y[i] = x[i] * x[i];
}
