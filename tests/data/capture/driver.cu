// The kernels of driver.py. The fake driver goes by their names and their parameters.
__constant__ int bias;

struct Pair {
    int* out;
    const int* in;
};

#define ADDS(name) \
    extern "C" __global__ void name(int* out, const int* in) { out[threadIdx.x] += in[threadIdx.x] + bias; }
ADDS(adds_apart)
ADDS(adds_overlapping)
ADDS(adds_graph_first)
ADDS(adds_graph_second)
extern "C" __global__ void adds_struct(Pair pair) { pair.out[threadIdx.x] += pair.in[threadIdx.x] + bias; }
