// The calls of NVIDIA's management library that we use. All of them only read.
#pragma once

#include <string>

namespace ks {
namespace nv {

using Card = void*;

struct Memory {
    unsigned long long total, free, used;
};

struct Utilization {
    unsigned gpu, memory;
};

struct ProcessInfo {
    unsigned id;
    unsigned long long memory;
    unsigned gpuInstance, computeInstance;
};

struct PciInfo {
    char legacyBusId[16];
    unsigned domain, bus, device, deviceId, subsystemId;
    char busId[32];
};

inline constexpr int notSupported = 3;
inline constexpr int smClock = 1, memoryClock = 2;

} // namespace nv

// clang-format off
#define KS_NVML_CALLS(X) \
    X(init, nvmlInit_v2, ()) \
    X(driverVersion, nvmlSystemGetDriverVersion, (char*, unsigned)) \
    X(count, nvmlDeviceGetCount_v2, (unsigned*)) \
    X(byIndex, nvmlDeviceGetHandleByIndex_v2, (unsigned, nv::Card*)) \
    X(byUuid, nvmlDeviceGetHandleByUUID, (const char*, nv::Card*)) \
    X(uuid, nvmlDeviceGetUUID, (nv::Card, char*, unsigned)) \
    X(serial, nvmlDeviceGetSerial, (nv::Card, char*, unsigned)) \
    X(vbios, nvmlDeviceGetVbiosVersion, (nv::Card, char*, unsigned)) \
    X(pciInfo, nvmlDeviceGetPciInfo_v3, (nv::Card, nv::PciInfo*)) \
    X(linkGeneration, nvmlDeviceGetCurrPcieLinkGeneration, (nv::Card, unsigned*)) \
    X(maxLinkGeneration, nvmlDeviceGetMaxPcieLinkGeneration, (nv::Card, unsigned*)) \
    X(linkWidth, nvmlDeviceGetCurrPcieLinkWidth, (nv::Card, unsigned*)) \
    X(maxLinkWidth, nvmlDeviceGetMaxPcieLinkWidth, (nv::Card, unsigned*)) \
    X(powerLimit, nvmlDeviceGetEnforcedPowerLimit, (nv::Card, unsigned*)) \
    X(defaultPowerLimit, nvmlDeviceGetPowerManagementDefaultLimit, (nv::Card, unsigned*)) \
    X(power, nvmlDeviceGetPowerUsage, (nv::Card, unsigned*)) \
    X(persistence, nvmlDeviceGetPersistenceMode, (nv::Card, unsigned*)) \
    X(displayActive, nvmlDeviceGetDisplayActive, (nv::Card, unsigned*)) \
    X(eccMode, nvmlDeviceGetEccMode, (nv::Card, unsigned*, unsigned*)) \
    X(migMode, nvmlDeviceGetMigMode, (nv::Card, unsigned*, unsigned*)) \
    X(eccErrors, nvmlDeviceGetTotalEccErrors, (nv::Card, int, int, unsigned long long*)) \
    X(clock, nvmlDeviceGetClockInfo, (nv::Card, int, unsigned*)) \
    X(maxClock, nvmlDeviceGetMaxClockInfo, (nv::Card, int, unsigned*)) \
    X(temperature, nvmlDeviceGetTemperature, (nv::Card, int, unsigned*)) \
    X(temperatureThreshold, nvmlDeviceGetTemperatureThreshold, (nv::Card, int, unsigned*)) \
    X(throttleReasons, nvmlDeviceGetCurrentClocksThrottleReasons, (nv::Card, unsigned long long*)) \
    X(processes, nvmlDeviceGetComputeRunningProcesses_v3, (nv::Card, unsigned*, nv::ProcessInfo*)) \
    X(memory, nvmlDeviceGetMemoryInfo, (nv::Card, nv::Memory*)) \
    X(utilization, nvmlDeviceGetUtilizationRates, (nv::Card, nv::Utilization*))
// clang-format on

/// Each call gives an nvmlReturn_t. One that an old driver lacks answers nv::notSupported.
struct NvmlApi {
#define KS_DECLARE(name, symbol, parameters)                                                                 \
    int(*name) parameters = [] parameters { return nv::notSupported; };
    KS_NVML_CALLS(KS_DECLARE)
#undef KS_DECLARE
    const char* (*errorString)(int) = nullptr;

    std::string describe(int code) const;
};

/// Loads and starts it, or fails with Cause::Driver and the reason. KERNELSCOPE_NVML names another library.
const NvmlApi& nvml();

} // namespace ks
