// Passes large data to a worker in parts, so that the app need not hold a file whole.
#pragma once

#include "engine/common/base/Bytes.h"

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>

namespace ks {

class Machine;

inline constexpr std::uint64_t filePartBytes = 4 << 20;

/// Fills `part` with what stands at that offset.
using PartReader = std::function<void(std::uint64_t offset, std::span<std::byte> part)>;

/// Sends what the worker lacks of the data. `key` names its content, and a run asks for it by that.
void sendLargeFile(Machine& machine, const std::string& key, std::uint64_t size, const PartReader& read,
                   const std::stop_token& stop);
/// For one that the worker turns out not to hold.
void forgetLargeFile(const Machine& machine, const std::string& key);

} // namespace ks
