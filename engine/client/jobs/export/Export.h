// Writes a program that runs an experiment with no help from us. See docs/export.md.
#pragma once

#include "engine/client/jobs/run/Run.h"

namespace ks {

struct ExportedProgram {
    std::string format;     ///< "PyOpenCL"
    std::string function;   ///< The one to paste.
    std::string dataFolder; ///< Beside the program; empty if it needs no data.
    bool verifies = false;
    RunResult findings; ///< Diagnostics, guesses and warnings. If it has an error, nothing was written.
};

/// The path's extension chooses the language. With a device, the experiment is run first, and a mismatch is
/// refused. Blocks, and never throws.
ExportedProgram exportProgram(const Target& target, const Draft& draft, const RunOptions& options,
                              const std::string& path, const std::stop_token& stop);

} // namespace ks
