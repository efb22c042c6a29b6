// An engine with a device, for tests and benchmarks that call the engine directly.
#pragma once

#include "engine/client/Engine.h"
#include "engine/client/jobs/run/Run.h"

namespace ks::test {

struct Rig {
    /// Fails with Cause::NoDevice if there is none.
    explicit Rig(Backend backend = Backend::OpenCl, const std::string& selector = {},
                 const std::string& launcher = {});

    /// `toml` follows the experiment's `source` line. No file is written.
    Draft draft(const std::string& source, const std::string& toml = {}) const;
    RunResult runOnce(const std::string& source, const std::string& toml = {}, double timeout = 30) const;

    Engine engine;
    Target target;
};

/// One of resources/examples, with --set applied.
Draft example(const std::string& name, const std::vector<std::string>& settings = {});

std::string messageOf(const RunResult& result); ///< Of its error; empty if it has none.

} // namespace ks::test
