// The folder through which a captured program's processes report to the app.
//
// Each file in it appears whole or not at all, so that whatever ends the program, the rest stays valid.
#pragma once

#include "engine/backends/Backends.h"
#include "engine/common/base/Fields.h"

#include <cstdint>
#include <string>
#include <vector>

namespace ks::capture {

/// Holds the folder's path.
inline constexpr const char* spoolVariable = "KERNELSCOPE_CAPTURE";

inline constexpr const char *settingsFile = "/settings", *countersFile = "/counters", *notesFile = "/notes",
                            *blobsFolder = "/blobs/";
/// These go on with a kernel's key, in decimal.
inline constexpr const char *kernelPrefix = "/kernel-", *launchPrefix = "/launch-";

struct Settings {
    std::vector<std::string> patterns; ///< Of the kernels to save; none stands for all.
    std::uint64_t launch = 1;
    std::uint64_t maxBytes = 8ULL << 30;
    bool listOnly = false;

    KS_FIELDS(patterns, launch, maxBytes, listOnly)
};

/// A pattern is a part of the name, in which * stands for any text and ? for one character.
bool matchesAny(const std::string& name, const std::vector<std::string>& patterns);

struct KernelName {
    Backend backend = defaultBackend;
    std::string name;

    KS_FIELDS(backend, name)
};

/// A file that all processes map and update atomically. Times are in nanoseconds.
struct Counters {
    struct Kernel {
        std::uint64_t key; ///< 0 in a free slot.
        std::uint64_t issued, timed, total;
        std::uint64_t claimed; ///< Not 0 once some thread has set out to save a launch.
    };

    struct Span {
        std::uint64_t start, duration; ///< The start counts from 1970.
        std::uint32_t kernel;          ///< Its slot.
        std::uint32_t queue;           ///< Tells queues or streams apart, across processes.
    };

    static constexpr std::size_t maxKernels = 1 << 14, maxSpans = 1 << 18;

    std::uint64_t storedBytes, spanCount;
    std::uint64_t attached; ///< A bit for each back end whose calls some process sees.
    Kernel kernels[maxKernels];
    Span spans[maxSpans];
};

} // namespace ks::capture
