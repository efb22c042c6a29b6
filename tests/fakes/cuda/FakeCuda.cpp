// A CUDA driver with one card, whose memory is the host's. It executes no code: a kernel does what its name
// says to its first argument, a buffer of ints. As on a real card, a fault spoils the context for good.
// FAKE_CUDA_CARD is its compute capability, such as 86.
#include "engine/backends/cuda/runtime/CudaApi.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <vector>

#include <unistd.h>

using namespace ks;

namespace {

constexpr std::size_t statedMemory = 1 << 30, freeMemory = 8 << 20; // another program holds the rest
constexpr float eventOverhead = 0.003F, kernelTime = 0.010F;        // ms

std::map<cu::Address, std::vector<char>> allocations;
std::set<std::string> functions;
int stickyError = 0;
bool spinning = false;
float cardClock = 0;

/// Null unless the range lies within one allocation.
char* onCard(cu::Address address, std::size_t size)
{
    auto found = allocations.upper_bound(address);
    if (found == allocations.begin())
        return nullptr;
    --found;
    const std::size_t offset = address - found->first;
    return offset + size <= found->second.size() ? found->second.data() + offset : nullptr;
}

int transfer(void* to, const void* from, std::size_t size)
{
    if (!to || !from)
        return cu::InvalidValue;
    std::memcpy(to, from, size);
    return stickyError;
}

template <class T>
int answer(T* place, auto value)
{
    *place = static_cast<T>(value);
    return 0;
}

void execute(const std::string& name, unsigned threads, cu::Address out)
{
    const auto is = [&](const char* word) { return name.find(word) != std::string::npos; };
    cardClock += kernelTime;
    spinning = is("spins") || is("floods");
    for (unsigned i = 0; i < threads + is("overruns"); ++i) {
        if (transfer(onCard(out + i * sizeof i, sizeof i), &i, sizeof i) != 0)
            stickyError = cu::IllegalAddress;
    }
    for (int line = 0; is("floods") && line < 100'000; ++line)
        std::puts("one of many long lines");
    if (is("outstays"))
        stickyError = cu::LaunchTimeout;
    if (is("crashes"))
        std::raise(SIGABRT);
    if (is("asserts")) {
        std::fputs("kernelscope.cu:1: asserts: block: [0,0,0], thread: [7,0,0] Assertion `i < 7` failed.\n",
                   stderr);
        stickyError = cu::AssertionFailed;
    }
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
extern "C" {

int cuInit(unsigned) { return 0; }
int cuDriverGetVersion(int* version) { return answer(version, 13000); }
int cuDeviceGetCount(int* count) { return answer(count, 1); }
int cuDeviceGet(int* device, int ordinal) { return answer(device, ordinal); }
int cuDeviceGetName(char* name, int, int) { return transfer(name, "Fake card", 10); }
int cuDeviceTotalMem_v2(std::size_t* bytes, int) { return answer(bytes, statedMemory); }
int cuDevicePrimaryCtxRetain(cu::Object* context, int) { return answer(context, &functions); }
int cuDevicePrimaryCtxRelease_v2(int) { return 0; }
int cuCtxSetCurrent(cu::Object) { return 0; }
int cuModuleLoadDataEx(cu::Object* module, const void*, unsigned, int*, void**) { return answer(module, &functions); }
int cuModuleUnload(cu::Object) { return 0; }
int cuModuleGetGlobal_v2(cu::Address*, std::size_t*, cu::Object, const char*) { return cu::InvalidValue; }
int cuFuncGetAttribute(int* value, int which, cu::Object) { return answer(value, which == cu::MostThreads ? 1024 : 0); }
int cuFuncSetAttribute(cu::Object, int, int) { return 0; }
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, cu::Object, int threads, std::size_t) { return answer(blocks, 2048 / threads); }
int cuOccupancyMaxPotentialBlockSize(int*, int* block, cu::Object, void*, std::size_t, int) { return answer(block, 256); }
int cuMemFree_v2(cu::Address address) { return allocations.erase(address) ? 0 : cu::InvalidValue; }
int cuMemHostAlloc(void** memory, std::size_t size, unsigned) { return answer(memory, new char[size]); }
int cuMemFreeHost(void* memory) { delete[] static_cast<char*>(memory); return 0; }
int cuMemHostGetDevicePointer_v2(cu::Address* address, void*, unsigned) { return answer(address, 0); }
int cuMemcpyHtoD_v2(cu::Address to, const void* from, std::size_t size) { return transfer(onCard(to, size), from, size); }
int cuMemcpyDtoH_v2(void* to, cu::Address from, std::size_t size) { return transfer(to, onCard(from, size), size); }
int cuMemcpyAsync(cu::Address to, cu::Address from, std::size_t size, cu::Object) { return transfer(onCard(to, size), onCard(from, size), size); }
int cuMemsetD8Async(cu::Address to, unsigned char byte, std::size_t size, cu::Object) { return transfer(onCard(to, size), std::vector(size, byte).data(), size); }
int cuEventCreate(cu::Object* event, unsigned) { return answer(event, new float()); }
int cuEventDestroy_v2(cu::Object event) { delete static_cast<float*>(event); return 0; }
int cuEventRecord(cu::Object event, cu::Object) { return answer(static_cast<float*>(event), cardClock += eventOverhead); }
int cuEventElapsedTime(float* time, cu::Object from, cu::Object to) { return answer(time, *static_cast<float*>(to) - *static_cast<float*>(from)); }
// clang-format on

int cuDeviceGetAttribute(int* value, int attribute, int)
{
    const char* chosen = std::getenv("FAKE_CUDA_CARD");
    const int capability = chosen ? std::stoi(chosen) : 80;
    // Threads, blocks and grids; shared memory; the compute capability.
    static const std::map<int, int> values = {{1, 1024},
                                              {2, 1024},
                                              {3, 1024},
                                              {4, 64},
                                              {5, 1 << 30},
                                              {6, 65535},
                                              {7, 65535},
                                              {8, 49152},
                                              {97, 49152},
                                              {75, capability / 10},
                                              {76, capability % 10},
                                              {cu::WarpSize, 32},
                                              {cu::Multiprocessors, 2},
                                              {cu::ThreadsPerMultiprocessor, 2048}};
    return answer(value, values.contains(attribute) ? values.at(attribute) : 0);
}

int cuModuleGetFunction(cu::Object* function, cu::Object, const char* name)
{
    return answer(function, const_cast<std::string*>(&*functions.insert(name).first));
}

int cuMemAlloc_v2(cu::Address* address, std::size_t size)
{
    static cu::Address next = 0;
    if (size > freeMemory)
        return cu::OutOfMemory;
    allocations[next += 2 * freeMemory].resize(size);
    return answer(address, next);
}

int cuLaunchKernel(cu::Object function, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned,
                   unsigned, unsigned, cu::Object, void** parameters, void**)
{
    const std::string& name = *static_cast<std::string*>(function);
    if (name == "gate")
        cardClock = 0; // keeps a float precise
    else if (name != "empty" && name != "flush")
        execute(name, blocks * threads, *static_cast<cu::Address*>(parameters[0]));
    return 0;
}

int cuCtxSynchronize()
{
    if (spinning)
        sleep(120);
    return stickyError;
}
}
// NOLINTEND(readability-identifier-naming)
