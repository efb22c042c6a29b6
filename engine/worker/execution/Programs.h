// Compiles programs and keeps them, so that a driver's process that was replaced can get them again.
#pragma once

#include "engine/common/base/Memo.h"
#include "engine/common/protocol/RunRequests.h"
#include "engine/common/protocol/Server.h"
#include "engine/worker/DriverPool.h"

namespace ks {

struct StoredProgram {
    Program program;
    Build build;
    bool described = false; ///< A device has reported what the kernels need.
};

/// Whether a compiler that needs no device builds it, and not the device's driver.
bool usesOwnCompiler(const Program& program);

class Programs {
public:
    explicit Programs(DriverPool& drivers) : m_drivers(drivers) {}

    /// The process in which that device runs kernels.
    std::shared_ptr<DriverProcess> runner(const Site& site);

    Build compile(const Compile& request, Call& call);
    /// Fails with Cause::Build if the device refuses it.
    std::shared_ptr<const StoredProgram> load(const std::string& key, const Site& site,
                                              DriverProcess& process, Call& call, bool wantBinary = false);
    /// Null if it is not kept.
    std::shared_ptr<const StoredProgram> find(const std::string& key) { return m_programs.find(key); }
    void releaseQueues(int first);

private:
    Build compileOnly(const Compile& request, Call& call);
    std::shared_ptr<const StoredProgram> keep(StoredProgram stored);

    DriverPool& m_drivers;
    Memo<StoredProgram> m_programs{512 << 20};
};

} // namespace ks
