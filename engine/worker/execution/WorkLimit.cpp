#include "engine/worker/execution/WorkLimit.h"

#include "engine/common/base/Text.h"

#include <cmath>

namespace ks {
namespace {

constexpr double timeoutsAllowed = 6, slowestBytesPerSecond = 16 << 20, reportInterval = 0.25;

const char* verbOf(Activity activity)
{
    return activity == Activity::Filling ? "filling" : "verifying";
}

} // namespace

void WorkLimit::begin(Activity activity, std::uint64_t bytes)
{
    if (std::exchange(m_activity, activity) != activity)
        m_call.enter({.name = verbOf(activity), .activity = activity});
    m_limit = std::ceil(timeoutsAllowed * std::max(m_timeout, 1.0) +
                        std::floor(static_cast<double>(bytes) / slowestBytesPerSecond));
    m_watch = {};
    m_reported = m_share = 0;
}

void WorkLimit::check()
{
    m_call.checkStop();
    const double seconds = m_watch.seconds();
    if (seconds > m_limit)
        fail(Cause::Timeout,
             concat(verbOf(m_activity), " the buffers took longer than its limit of ", m_limit,
                    " s; use simpler expressions or a data file, or give a longer timeout"));
    if (seconds > m_reported + reportInterval) {
        m_reported = seconds;
        m_call.enter({.name = verbOf(m_activity), .activity = m_activity, .share = m_share});
    }
}

} // namespace ks
