// y = a * x + y, one element for each work-item.
__kernel void saxpy(int n, float a, __global const float* x, __global float* y)
{
    int i = get_global_id(0);
    if (i < n)
        y[i] = a * x[i] + y[i];
}
