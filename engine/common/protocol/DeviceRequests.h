// The requests by which a worker has a driver's process compile and run kernels. Times are in nanoseconds,
// and limits in seconds.
#pragma once

#include "engine/common/device/DeviceAddress.h"
#include "engine/common/plan/Step.h"
#include "engine/common/protocol/Message.h"
#include "engine/common/protocol/SharedCodecs.h"
#include "engine/common/source/Program.h"

namespace ks {

/// To a compiler that needs no device.
struct CompileSource {
    static constexpr auto name = "compile-source";
    using Reply = Build;

    Program program;

    KS_FIELDS(program)
};

/// To NVML's process: one message for each thing that currently disturbs timings on the card.
struct FindInterference {
    static constexpr auto name = "find-interference";
    using Reply = std::vector<std::string>;

    std::string uuid;
    std::uint64_t ownProcesses = 1; ///< The worker's children that have run kernels on the card.

    KS_FIELDS(uuid, ownProcesses)
};

/// Creates the context; the other requests do so too if they come first.
struct OpenDevice {
    static constexpr auto name = "open-device";
    using Reply = Nothing;

    DeviceAddress address;

    KS_FIELDS(address)
};

/// Builds an OpenCL program, or loads a CUDA binary, and keeps it under its key.
struct LoadProgram {
    static constexpr auto name = "load-program";
    using Reply = Build;

    DeviceAddress address;
    Program program;
    std::vector<std::string> variables; ///< Each execution starts with their first values.
    bool wantBinary = false;

    KS_FIELDS(address, program, variables, wantBinary)
};

struct Staged {
    std::vector<std::string> missingPrograms;
    double uploadTime = 0;

    KS_FIELDS(missingPrograms, uploadTime)
};

/// Afterwards the device holds these buffers and no others. One with programs but no buffers frees nothing.
struct Stage {
    static constexpr auto name = "stage";
    using Reply = Staged;

    DeviceAddress address;
    std::vector<std::string> programs;
    std::vector<BufferLayout> buffers;
    bool guards = true; ///< A checker sees more without them.

    KS_FIELDS(address, programs, buffers, guards)
};

/// Bytes that a kernel wrote in a guard zone, counted from the buffer's first byte.
struct Damage {
    std::string buffer;
    std::int64_t first = 0, last = 0;

    KS_FIELDS(buffer, first, last)
};

struct Performed {
    std::vector<double> times; ///< For each slot.
    double restoreTime = 0, downloadTime = 0;
    std::vector<Damage> damage;

    KS_FIELDS(times, restoreTime, downloadTime, damage)
};

/// One plain execution, or a part of one.
struct Perform {
    static constexpr auto name = "perform";
    using Reply = Performed;

    DeviceAddress address;
    Sequence sequence;
    bool restore = true; ///< Begin from the first contents, not where the last request ended.
    std::map<std::string, std::string>
        downloads; ///< The shared memory's path for each buffer that is wanted.
    double limit = 10;

    KS_FIELDS(address, sequence, restore, downloads, limit)
};

struct Samples {
    struct Series {
        std::vector<double> times; ///< For each sample, one for each slot.
        std::vector<double> waits; ///< For each sample, the host's time beyond the device's.
        double backToBack = 0;

        KS_FIELDS(times, waits, backToBack)
    };

    std::vector<Series> series; ///< For each sequence.
    std::string method;
    double resolution = 0;
    double timerOverhead = 0;          ///< Subtracted from the time of each launch.
    std::optional<double> emptyLaunch; ///< See Runtime::emptyLaunchTime().

    KS_FIELDS(series, method, resolution, timerOverhead, emptyLaunch)
};

/// Times the sequences, interleaved, each from the first contents: at least one round.
struct TakeSamples {
    static constexpr auto name = "take-samples";
    using Reply = Samples;

    DeviceAddress address;
    std::vector<Sequence> sequences;
    double warmUp = 0, seconds = 0;
    std::uint64_t maxRounds = 1;
    bool backToBack = false;
    bool emptyLaunch = false; ///< Also time an empty kernel, which may cost a compile.

    KS_FIELDS(address, sequences, warmUp, seconds, maxRounds, emptyLaunch, backToBack)
};

} // namespace ks
