__kernel void shade(int width, int height, float time, __global float4* pixels)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    float u = (float)x / width, v = (float)y / height;
    pixels[y * width + x] = (float4)(u, v, 0.5f + 0.5f * sin(time + 12 * u * v), 1);
}
