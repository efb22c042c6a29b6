// The pull of all bodies on each. A body is a position with its mass in w.
__kernel void attract(int n, float softening, __global const float4* bodies, __global float4* pull)
{
    float4 self = bodies[get_global_id(0)];
    float3 total = 0;
    for (int k = 0; k < n; ++k) {
        float3 d = bodies[k].xyz - self.xyz;
        float inverse = rsqrt(dot(d, d) + softening);
        total += d * (bodies[k].w * inverse * inverse * inverse);
    }
    pull[get_global_id(0)] = (float4)(total, 0);
}
