// Turns a program's recorded launches into experiments, and proves each by replaying it. See docs/capture.md.
#pragma once

#include "engine/client/capture/Recording.h"
#include "engine/client/machines/Target.h"

namespace ks {

struct KernelCapture {
    std::string file;   ///< The experiment, by its absolute path; empty if none was saved.
    std::string reason; ///< Why not, unless none was asked for.
    std::uint64_t launch = 0;
    bool verified = false, hasSource = false;
    std::vector<std::string> warnings;
};

struct ReplayOptions {
    std::vector<std::shared_ptr<Machine>> machines;
    std::string selector; ///< Empty for the device that the program used.
    std::string source;   ///< A file that is tried before the program's own code.
};

/// Fails unless the file can be read and has the source of kernels.
void checkAttachedSource(const std::string& path);

/// Gives one for each of the listing's kernels, and reports each as it is done. Blocks, and never throws.
std::vector<KernelCapture>
saveCaptures(const Recording& recording, const ReplayOptions& options, const std::stop_token& stop,
             const std::function<void(std::size_t, const KernelCapture&)>& done = {});

} // namespace ks
