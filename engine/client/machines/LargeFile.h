// Passes a large data file to a worker in parts, so that the app never holds it.
#pragma once

#include <cstdint>
#include <stop_token>
#include <string>

namespace ks {

class Machine;

inline constexpr std::uint64_t maxDataBytes = 8ULL << 30;

bool isLargeFile(const std::string& path);
/// Sends what the worker lacks of the file as it is now, and gives the name by which a run asks for it.
std::string sendLargeFile(Machine& machine, const std::string& path, const std::stop_token& stop);
/// For one that the worker turns out not to hold.
void forgetLargeFile(const Machine& machine, const std::string& key);

} // namespace ks
