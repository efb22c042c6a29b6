// Executes an experiment with an instrumented program in the place of its own, and reads the log.
#pragma once

#include "engine/client/jobs/run/Preparation.h"
#include "engine/client/jobs/run/Run.h"

namespace ks {

struct LogRequest {
    Program program; ///< See Instrumentation.h.
    Value::List settings;
    std::uint64_t logWords = 0;
    std::vector<std::string> buffers; ///< Further arguments of `ks_select`.
    bool comparesOutputs = true;      ///< With those of the plain kernels.
};

struct LoggedRun {
    std::vector<std::uint64_t> log;
    bool compared = false;
    std::string difference; ///< How its outputs differ from the plain kernels'; empty if they do not.
};

class InstrumentedRun {
public:
    /// `plain` is the result of the same draft and options, whose launches have the shapes that are kept.
    InstrumentedRun(const Target& target, const Draft& draft, const RunOptions& options,
                    const RunResult& plain, const std::stop_token& stop);

    const Preparation& prepared() const { return m_prepared; }
    const Compiler& compiler() const { return m_compiler; }
    std::vector<Kernel> kernels() const; ///< One for each launch.
    /// Fails if the program does not build, or its execution fails.
    LoggedRun execute(const LogRequest& request) const;

private:
    Preparation prepare() const;
    Preparation instrumented(Preparation prepared, const LogRequest& request) const;

    Compiler m_compiler;
    Draft m_draft;
    const RunOptions& m_options;
    const RunResult& m_plain;
    Preparation m_prepared;
};

} // namespace ks
