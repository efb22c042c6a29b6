// What capturing does differently for each back end.
#pragma once

#include "engine/common/capture/CapturedLaunch.h"
#include "engine/common/system/Process.h"

namespace ks {

struct SourceCandidate {
    capture::Source source;
    std::map<std::string, std::string> texts; ///< Files that are not on the disk, by absolute path.
    std::string compiler;                     ///< For the experiment's `compiler`.
};

struct CaptureSupport {
    /// Makes the program load the libraries in that folder. With `saves`, caches that would hide its source
    /// are turned off too.
    void (*addEnvironment)(ProcessSpec& program, const std::string& libraries, bool saves);
    /// What a launch's binary may have been compiled from, the likeliest first.
    std::vector<SourceCandidate> (*findSources)(const std::string& spool, const std::string& kernel,
                                                const Bytes& binary);
    /// What to try if a program uses this back end and none of its calls are seen.
    std::string_view whenUnseen;
};

#define KS_ROW(name, space)                                                                                  \
    namespace backends::space {                                                                              \
    const CaptureSupport& captureSupport();                                                                  \
    }
KS_BACKENDS(KS_ROW)
#undef KS_ROW

inline const CaptureSupport& captureSupportOf(Backend backend)
{
#define KS_ROW(name, space) backends::space::captureSupport,
    constexpr std::array rows = {KS_BACKENDS(KS_ROW)};
#undef KS_ROW
    return rows.at(static_cast<std::size_t>(backend))();
}

/// Puts the path before what that variable, a list with colons, holds already.
inline void prependToVariable(ProcessSpec& program, const char* variable, const std::string& path)
{
    const char* others = std::getenv(variable);
    program.environment[variable] = others && *others ? path + ':' + others : path;
}

} // namespace ks
