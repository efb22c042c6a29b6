// Runs a kernel under a back end's checker, each time in a process of its own.
#pragma once

#include "engine/common/protocol/CheckRequests.h"
#include "engine/common/system/ScratchFolder.h"
#include "engine/worker/execution/Execution.h"

namespace ks {

class CheckSession {
public:
    struct Size {
        std::uint64_t items = 0, bytes = 0;
    };

    CheckSession(const Execute& execute, Programs& programs, DataStores& stores, const DataFiles& files,
                 Call& call)
        : request(execute), m_programs(programs), m_stores(stores), m_files(files), m_call(call)
    {
    }

    /// The work-items of all launches and the bytes of all buffers. Nothing is run.
    Size size();
    /// The process is new and gets its buffers before its program, so a checker sees them allocated in order.
    void run(DriverProcess::Wrapping wrapping, double timeout);

    const Execute& request;
    ScratchFolder folder; ///< For the checker's logs.
    Checked checked;

private:
    Programs& m_programs;
    DataStores& m_stores;
    const DataFiles& m_files;
    Call& m_call;
};

} // namespace ks
