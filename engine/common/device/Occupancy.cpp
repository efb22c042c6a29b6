#include "engine/common/device/Occupancy.h"

#include <algorithm>
#include <array>
#include <map>

namespace ks {

std::optional<MultiprocessorLimits> multiprocessorLimits(std::uint64_t computeCapability)
{
    constexpr std::uint64_t kib = 1024;
    static const std::map<std::uint64_t, MultiprocessorLimits> table = {
        {50, {64, 32, 64 * kib}},        {52, {64, 32, 96 * kib}},        {53, {64, 32, 64 * kib}},
        {60, {64, 32, 64 * kib}},        {61, {64, 32, 96 * kib}},        {62, {64, 32, 64 * kib}},
        {70, {64, 32, 96 * kib}},        {72, {64, 32, 96 * kib}},        {75, {32, 16, 64 * kib}},
        {80, {64, 32, 164 * kib, kib}},  {86, {48, 16, 100 * kib, kib}},  {87, {48, 16, 164 * kib, kib}},
        {88, {48, 16, 100 * kib, kib}},  {89, {48, 24, 100 * kib, kib}},  {90, {64, 32, 228 * kib, kib}},
        {100, {64, 32, 228 * kib, kib}}, {101, {48, 24, 228 * kib, kib}}, {103, {64, 32, 228 * kib, kib}},
        {110, {48, 24, 228 * kib, kib}}, {120, {48, 24, 100 * kib, kib}}, {121, {48, 24, 100 * kib, kib}}};
    const auto found = table.find(computeCapability);
    return found == table.end() ? std::nullopt : std::optional(found->second);
}

Residency residencyOf(const MultiprocessorLimits& limits, std::uint64_t threads, std::uint64_t registers,
                      std::uint64_t sharedBytes)
{
    const auto roundedUp = [](std::uint64_t value, std::uint64_t unit) {
        return std::max((value + unit - 1) / unit * unit, unit);
    };
    const std::uint64_t warps = roundedUp(threads, 32) / 32;
    // A warp gets registers in units of 256, from one quarter of the multiprocessor's 65,536.
    const std::array<std::pair<std::uint64_t, const char*>, 4> bounds = {
        {{limits.warps / warps, "warps"},
         {limits.blocks, "blocks"},
         {16'384 / roundedUp(32 * registers, 256) * 4 / warps, "registers"},
         {limits.sharedBytes /
              roundedUp(sharedBytes + limits.reservedBytes, limits.reservedBytes ? 128 : 256),
          "shared memory"}}};
    const auto [blocks, limit] = std::ranges::min(bounds, {}, [](const auto& bound) { return bound.first; });
    return {blocks, static_cast<double>(blocks * warps) / static_cast<double>(limits.warps), limit};
}

} // namespace ks
