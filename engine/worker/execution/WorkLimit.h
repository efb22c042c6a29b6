// Bounds the time that the host spends on filling or verifying, and reports how far it has come.
#pragma once

#include "engine/common/base/Clock.h"
#include "engine/common/protocol/Server.h"

namespace ks {

class WorkLimit {
public:
    /// `timeout` is that of one execution.
    WorkLimit(Call& call, double timeout) : m_call(call), m_timeout(timeout) {}

    /// Starts the clock. Large buffers get more time.
    void begin(Activity activity, std::uint64_t bytes = 0);
    /// For an expression that is computed between executions.
    void restart() { m_watch = {}; }
    double timeout() const { return m_timeout; }
    std::stop_token stop() const { return m_call.stop(); }
    /// Fails on a stop, or when the time is up.
    void check();
    /// Of the buffer that is being worked on; the next check() may pass it on.
    void setShare(double share) { m_share = share; }

private:
    Call& m_call;
    double m_timeout, m_limit = 0;
    Activity m_activity = Activity::Waiting;
    Stopwatch m_watch;
    double m_reported = 0; ///< Seconds on the watch.

    double m_share = 0;
};

} // namespace ks
