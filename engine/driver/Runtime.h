// What running kernels needs of a driver, for one device.
#pragma once

#include "engine/common/protocol/DeviceRequests.h"
#include "engine/common/protocol/Server.h"

#include <memory>

namespace ks {

inline constexpr std::uint64_t guardBytes = 16 << 10; ///< A multiple of any device's alignment.

/// The nanoseconds that CUPTI's trace gives an empty kernel on an H100, for where that cannot be measured.
inline constexpr double usualEmptyKernel = 860;

inline constexpr const char* watchdogAdvice =
    "the watchdog of a GPU that drives a display, which allows a launch a few seconds; give it less work";

/// Each call is ordered with the launches around it.
class DeviceBuffer {
public:
    virtual ~DeviceBuffer() = default;
    virtual void upload(ByteSpan bytes) = 0;
    /// An image is read whole.
    virtual void download(std::span<std::byte> bytes, std::uint64_t offset) = 0;
    /// Both have one size, and neither is an image.
    virtual void copyFrom(const DeviceBuffer& source) = 0;
    /// Keeps a copy of the present contents on the device, if there is room.
    virtual void keepCopy() = 0;
    /// False if no copy was kept.
    virtual bool restoreCopy() = 0;
    /// The zone before the buffer, then the one after it; empty if it has none.
    virtual Bytes readGuards() = 0;
};

struct HardwareCounts;
struct ReadCounters;

/// The two halves of one execution, which may be repeated.
struct Replay {
    std::function<void()> restore, run;
};

class Runtime {
public:
    using Buffers = std::function<DeviceBuffer&(const std::string& key)>;

    enum class Pace {
        First, ///< The kernel may yet have to be compiled or loaded.
        Plain,
        Timed, ///< As exact as the driver allows.
    };

    virtual ~Runtime() = default;

    /// A build error is in the result, and then nothing is kept.
    virtual Build load(const LoadProgram& request) = 0;
    virtual void unload(const std::string& key) = 0;
    virtual std::unique_ptr<DeviceBuffer> allocate(const BufferLayout& layout, bool guards) = 0;

    /// Gives a program's variables the values that they had when it was loaded.
    virtual void resetVariables(const std::string& program) = 0;
    virtual void assign(const Assignment& assignment, const Buffers& buffers) = 0;
    /// Leaves the last cache holding nothing that a kernel will read.
    virtual void flushCache() = 0;

    /// Queues the launch. Nothing but more launches and flushCache() may come before collect().
    virtual void enqueue(const Launch& launch, const Buffers& buffers, Pace pace) = 0;
    /// Whether enqueue() may itself wait for the kernel, so that the kernel's time limit must hold there.
    virtual bool waitsInEnqueue() const { return false; }
    /// Whether queued launches are still being compiled for.
    virtual bool isPreparing() = 0;
    /// Waits for the queued launches and gives the time of each, or NaN where the timer failed.
    /// A kernel's fault has Cause::Fault.
    virtual std::vector<double> collect() = 0;

    /// Leaves `counts` empty if the driver has no counters.
    virtual void readCounters(const ReadCounters&, const Replay&, HardwareCounts&) {}

    virtual std::string timingMethod() const = 0;
    virtual double timerResolution() const = 0;
    /// What the timer adds to each launch, and collect() has subtracted from the last timed ones.
    virtual double timerOverhead() const = 0;
    /// What the timer reads for an empty kernel, where its overhead is not known and so stays in every time.
    virtual std::optional<double> emptyLaunchTime() { return std::nullopt; }
};

/// Answers the requests of DeviceRequests.h with a runtime for each device, which `open` makes.
void serveRuntimes(Server& server, std::function<std::unique_ptr<Runtime>(const DeviceAddress&)> open);

} // namespace ks
