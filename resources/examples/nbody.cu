// The pull of all bodies on each. A body is a position with its mass in w.
__global__ void attract(int n, float softening, const float4* bodies, float4* pull)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 self = bodies[i], total = {};
    for (int k = 0; k < n; ++k) {
        float4 other = bodies[k];
        float3 d = {other.x - self.x, other.y - self.y, other.z - self.z};
        float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + softening);
        float strength = other.w * inverse * inverse * inverse;
        total = {total.x + d.x * strength, total.y + d.y * strength, total.z + d.z * strength, 0};
    }
    pull[i] = total;
}
