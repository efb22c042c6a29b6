// c = a × b, one work-item for each element of c.
__kernel void matmul(int n, __global const float* a, __global const float* b, __global float* c)
{
    int column = get_global_id(0), row = get_global_id(1);
    float total = 0;
    for (int k = 0; k < n; ++k)
        total += a[row * n + k] * b[k * n + column];
    c[row * n + column] = total;
}
