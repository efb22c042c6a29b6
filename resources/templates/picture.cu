__global__ void shade(int width, int height, float time, float4* pixels)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float u = (float)x / width, v = (float)y / height;
    pixels[y * width + x] = make_float4(u, v, 0.5f + 0.5f * sinf(time + 12 * u * v), 1);
}
