// Counts the steps until z = z² + c escapes, for each pixel.
__global__ void mandelbrot(
    int width, int height, float center_x, float center_y,
    float zoom, int limit, int* steps)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    float pixel = 3.0f / (zoom * width);
    float cx = center_x + (x - width / 2) * pixel;
    float cy = center_y + (y - height / 2) * pixel;
    float zx = 0, zy = 0;
    int step = 0;
    for (; step < limit && zx * zx + zy * zy <= 4; ++step) {
        float next = zx * zx - zy * zy + cx;
        zy = 2 * zx * zy + cy;
        zx = next;
    }
    steps[y * width + x] = step;
}
