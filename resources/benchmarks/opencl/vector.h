// VECTOR(uint) is uint, uint2, … uint16, as WIDTH says.
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#if WIDTH == 1
#define VECTOR(type) type
#else
#define VECTOR(type) JOIN(type, WIDTH)
#endif

// A vector wider than the CPU's is no concern within one program.
#ifdef __has_warning
#if __has_warning("-Wpsabi")
#pragma clang diagnostic ignored "-Wpsabi"
#endif
#endif

typedef VECTOR(uint) Words;
typedef union {
    Words all;
    uint lane[WIDTH];
} Lanes;

// 0, 1, 2, …
Words lane_numbers(void)
{
    Lanes lanes;
#pragma unroll
    for (int k = 0; k < WIDTH; ++k)
        lanes.lane[k] = k;
    return lanes.all;
}

uint sum_of_lanes(Words words)
{
    Lanes lanes;
    lanes.all = words;
    uint sum = 0;
#pragma unroll
    for (int k = 0; k < WIDTH; ++k)
        sum += lanes.lane[k];
    return sum;
}
