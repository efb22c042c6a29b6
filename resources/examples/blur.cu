// Averages each pixel with its neighbours. The texture repeats the edge for those that lie outside.
__global__ void blur(int radius, cudaTextureObject_t picture, cudaSurfaceObject_t blurred)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float weight = 1.0f / ((2 * radius + 1) * (2 * radius + 1));
    float4 mean = {};
    for (int y = -radius; y <= radius; ++y)
        for (int x = -radius; x <= radius; ++x) {
            float4 p = tex2D<float4>(picture, column + x + 0.5f, row + y + 0.5f);
            mean = {mean.x + weight * p.x, mean.y + weight * p.y, mean.z + weight * p.z, mean.w + weight * p.w};
        }
    surf2Dwrite(mean, blurred, column * sizeof(float4), row);
}
