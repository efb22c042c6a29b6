// The worker that is sent to a machine which has none.
#pragma once

#include <memory>
#include <string>

namespace ks {

struct WorkerFile {
    std::string content;
    std::string sha256;
    bool portable = false; ///< Otherwise it is our own, which needs libraries as new as this machine's.
};

/// Both as `uname` spells them. Fails with Cause::Driver if we have none of our build for such a machine.
std::shared_ptr<const WorkerFile> workerFor(const std::string& system, const std::string& processor);

/// For a worker that arrived whole and does not run; `said` is the loader's complaint.
std::string whyUnfit(const WorkerFile& worker, const std::string& said);

} // namespace ks
