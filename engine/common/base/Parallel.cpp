#include "engine/common/base/Parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <vector>

namespace ks {

std::size_t threadsFor(double operations)
{
    static const double cores = std::clamp(std::thread::hardware_concurrency(), 1U, 32U);
    return static_cast<std::size_t>(std::clamp(operations / (1 << 17), 1.0, cores));
}

void forEachPiece(std::uint64_t pieces, std::size_t threads, std::stop_source stop,
                  const std::function<void(std::size_t, std::uint64_t)>& work,
                  const std::function<void(std::uint64_t)>& watch)
{
    for (std::uint64_t piece = 0; threads == 1 && piece < pieces; ++piece) {
        work(0, piece);
        watch(piece + 1);
    }
    std::atomic<std::uint64_t> next = 0;
    std::mutex mutex;
    std::map<std::uint64_t, std::exception_ptr> failures;
    const auto takePieces = [&](std::size_t thread) {
        for (std::uint64_t piece = 0; !stop.stop_requested() && (piece = next++) < pieces;) {
            try {
                work(thread, piece);
            } catch (const std::exception&) {
                // Earlier pieces go on to their end, so that the failure is the same in every run.
                next = pieces;
                const std::scoped_lock lock(mutex);
                failures[piece] = std::current_exception();
            }
        }
    };
    std::vector<std::future<void>> helpers;
    try {
        for (std::size_t thread = 0; threads > 1 && thread < threads; ++thread)
            helpers.push_back(std::async(std::launch::async, takePieces, thread));
        for (const std::future<void>& helper : helpers) {
            while (helper.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready)
                watch(std::min(next.load(), pieces));
        }
    } catch (const std::exception&) {
        stop.request_stop();
        throw;
    }
    if (!failures.empty())
        std::rethrow_exception(failures.begin()->second);
}

} // namespace ks
