// The part of CUPTI that samples stalls and reads counters, declared here so that building needs no toolkit.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ks::cupti {

enum Constant : std::uint8_t {
    InsufficientPrivileges = 35,
    UserRange = 2,
    UserReplay = 3,
    Continuous = 1,
    KernelSerialized = 2,
    HardwareBufferSize = 4,
    SamplingPeriod = 1,
    StallReasonList = 2,
    CollectionMode = 5,
    StartStopControl = 6,
    SamplingBuffer = 8,
};

/// Most calls take one struct that starts so. Its size tells CUPTI which version it is.
struct Header {
    std::size_t size = 0;
    void* reserved = nullptr;
};

// clang-format off
struct Object { Header header; void* object = nullptr; };
struct Pair { Header header; void* object = nullptr; void* other = nullptr; };
struct Count { Header header; void* object = nullptr; std::size_t count = 0; };
struct Array { Header header; void* object = nullptr; std::size_t count = 0; void* items = nullptr; };
struct Names { Header header; void* object = nullptr; const char* const* names = nullptr; std::size_t count = 0; };
struct ChipName { Header header; std::size_t device = 0; const char* name = nullptr; };
struct Host { Header header; int type = 0; const char* chip = nullptr; const void* availability = nullptr; void* object = nullptr; };
struct DataSize { Header header; void* object = nullptr; const char* const* names = nullptr; std::size_t count = 0, ranges = 1;
                  std::uint32_t nodes = 1; std::size_t size = 0; };
struct Configuration { Header header; void* object = nullptr; std::size_t size = 0; const void* image = nullptr; std::size_t dataSize = 0;
                       void* data = nullptr; int range = UserRange, replay = UserReplay; std::size_t rangesInPass = 1;
                       std::uint16_t levels = 1, firstLevel = 1; std::size_t pass = 0; std::uint16_t level = 1; };
struct PassEnd { Header header; void* object = nullptr; std::size_t pass = 0, level = 0; std::uint8_t isLast = 0; };
struct Evaluation { Header header; void* object = nullptr; const void* data = nullptr; std::size_t dataSize = 0, range = 0;
                    const char* const* names = nullptr; std::size_t count = 0; double* values = nullptr; };

struct StallReasons { Header header; void* context = nullptr; std::size_t count = 0; std::uint32_t* indices = nullptr; char** names = nullptr; };
struct Attribute { int type = 0, status = 0; std::uint64_t values[3] = {}; };
struct Stall { std::uint32_t reason = 0, samples = 0; };
struct PcSamples { std::size_t size = sizeof(PcSamples); std::uint64_t checksum = 0, offset = 0; std::uint32_t function = 0, padding = 0;
                   char* name = nullptr; std::size_t count = 0; Stall* stalls = nullptr; std::uint32_t correlation = 0; };
struct SampleBuffer { std::size_t size = sizeof(SampleBuffer), room = 0; std::uint64_t samples = 0, dropped = 0; std::size_t count = 0, remaining = 0;
                      std::uint64_t range = 0; PcSamples* pcs = nullptr; std::uint64_t foreignSamples = 0; std::uint8_t overflowed = 0; };
struct SourceLine { std::size_t size = sizeof(SourceLine); const void* binary = nullptr; const char* function = nullptr; std::size_t binarySize = 0;
                    std::uint32_t line = 0; std::uint64_t offset = 0; char* file = nullptr; char* folder = nullptr; };
// clang-format on

} // namespace ks::cupti
