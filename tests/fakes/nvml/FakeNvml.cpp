// An NVML with one card, the fake ICD's first device. It lacks most calls, as an old driver would.
#include <cstdio>

namespace ks::nv {
struct ProcessInfo;
} // namespace ks::nv

extern "C" {

int nvmlInit_v2()
{
    return 0;
}

int nvmlDeviceGetCount_v2(unsigned* count)
{
    *count = 1;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned, void**)
{
    return 0;
}
int nvmlDeviceGetHandleByUUID(const char*, void**)
{
    return 0;
}

int nvmlDeviceGetUUID(void*, char* text, unsigned room)
{
    std::snprintf(text, room, "GPU-abcdef01-0000-0000-0000-000000000000");
    return 0;
}

int nvmlDeviceGetSerial(void*, char* text, unsigned room)
{
    std::snprintf(text, room, "1650123456789");
    return 0;
}

int nvmlDeviceGetEnforcedPowerLimit(void*, unsigned* milliwatts)
{
    *milliwatts = 300'000;
    return 0;
}

/// The power cap.
int nvmlDeviceGetCurrentClocksThrottleReasons(void*, unsigned long long* reasons)
{
    *reasons = 0x4;
    return 0;
}

/// Three, whose ids stay 0, as from within a container.
int nvmlDeviceGetComputeRunningProcesses_v3(void*, unsigned* count, ks::nv::ProcessInfo*)
{
    *count = 3;
    return 0;
}

/// Rises by a watt with each reading.
int nvmlDeviceGetPowerUsage(void*, unsigned* milliwatts)
{
    static unsigned power = 99'000;
    *milliwatts = power += 1000;
    return 0;
}
}
