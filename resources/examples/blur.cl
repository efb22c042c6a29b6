// Averages each pixel with its neighbours. The sampler repeats the edge for those that lie outside.
__kernel void blur(int radius, sampler_t edge, __read_only image2d_t picture, __write_only image2d_t blurred)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 total = 0;
    for (int y = -radius; y <= radius; ++y)
        for (int x = -radius; x <= radius; ++x)
            total += read_imagef(picture, edge, at + (int2)(x, y));
    write_imagef(blurred, at, total / ((2 * radius + 1) * (2 * radius + 1)));
}
