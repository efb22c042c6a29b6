#define DEVICE
#include "features.h"
float f(float a, int k) {
    if (k == 0) return a;
    return twice(a) + twice(k);
}
kernel void features(int n, global const float* x, global float* y, global P* p) {
    local float tile[4][16];
    int i = get_global_id(0), l = get_local_id(0);
    float sum = 0, w[3];
    #pragma unroll
    for (int j = 0; j < 3; j++) { w[j] = SQR(x[i + j]); sum += f(w[j], j); }
    int a = 1, b = 2;
    SWAP(int, a, b);
    tile[l / 16][l % 16] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 v = vload4(i / 4, x);
    v.y = M_PI_F;
    P q = p[i];
    q.id = a;
    p[i].pos.z = v.x; p[i].m[1]++;
    global const float* r = x + 3;
    switch (i % 2) { case 0: b = 5; break; default: b = 7; }
    do { --b; } while (b > 5);
    atomic_inc(&p[0].id);
    y[i] = tile[0][1] + *r;
}
