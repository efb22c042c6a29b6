// The host's steady clock, in the seconds that options use and the nanoseconds that results use.
#pragma once

#include <algorithm>
#include <chrono>

namespace ks {

using Clock = std::chrono::steady_clock;

inline Clock::time_point timeIn(double seconds)
{
    const std::chrono::duration<double> span(std::clamp(seconds, 0.0, 1e8));
    return Clock::now() + std::chrono::duration_cast<Clock::duration>(span);
}

inline Clock::time_point never()
{
    return timeIn(1e8);
}

class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - m_start).count(); }
    double nanoseconds() const { return seconds() * 1e9; }

private:
    Clock::time_point m_start = Clock::now();
};

} // namespace ks
