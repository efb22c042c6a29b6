// Compiles programs for one device, and caches the results.
#pragma once

#include "engine/client/machines/Target.h"
#include "engine/common/protocol/RunRequests.h"

#include <stop_token>

namespace ks {

Site siteOf(const Device& device);

class Compiler {
public:
    /// Compiles in different queues run in parallel.
    Compiler(Target target, std::stop_token stop, int queue = 0);

    /// Sets the program's key. A build error is in the result; a compiler's crash is a failure.
    std::shared_ptr<const Build> compile(Program& program) const;
    std::string keyOf(const Program& program) const;
    /// For a program that the worker turns out not to hold.
    void forget(const std::string& key) const;
    Compiler inQueue(int queue) const { return {m_target, m_stop, queue}; }

    const Device& device() const { return m_target.device; }
    Machine& machine() const { return *m_target.machine; }
    const Site& site() const { return m_site; }
    const std::stop_token& stop() const { return m_stop; }
    int queue() const { return m_queue; }

private:
    Target m_target;
    Site m_site;
    std::stop_token m_stop;
    int m_queue;
};

} // namespace ks
