// Spreads the pieces of a long computation over the host's cores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stop_token>

namespace ks {

/// For that many simple operations; 1 where starting threads would cost more than it saves.
std::size_t threadsFor(double operations);

/// Calls `work(thread, piece)` for each piece, and `watch(piecesBegun)` now and then on the calling thread.
/// If the watch fails, `stop` is requested. Of several pieces that fail, the earliest one's failure is
/// thrown.
void forEachPiece(std::uint64_t pieces, std::size_t threads, std::stop_source stop,
                  const std::function<void(std::size_t, std::uint64_t)>& work,
                  const std::function<void(std::uint64_t)>& watch);

} // namespace ks
