// Keeps a search's results on disk as they come, so that an interrupted search can go on.
#pragma once

#include "engine/common/plan/RunResult.h"

#include <fstream>

namespace ks {

/// It is a cache: a line that cannot be read, or written, only means that a configuration is tried again.
class Journal {
public:
    /// `identity` covers all that the results depend on. With no folder, nothing is kept.
    Journal(const std::string& folder, const std::string& identity, bool afresh = false);

    /// Null if that configuration was not reached before.
    const RunResult* find(const Configuration& config) const;
    void add(const RunResult& result);
    void discard();

private:
    std::string m_path;
    std::map<std::string, RunResult> m_results;
    std::ofstream m_file;
};

} // namespace ks
