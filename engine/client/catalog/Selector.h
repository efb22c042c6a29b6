// Chooses among the devices of surveyed machines, by the rules of --device and --require.
#pragma once

#include "engine/common/device/Survey.h"

#include <span>

namespace ks {

struct DeviceNeed {
    std::string selector;           ///< Empty for the default device.
    std::optional<Backend> backend; ///< The back end that the job is written for.
    std::string requirement;
};

/// Points into the surveys that it was chosen from.
struct Choice {
    std::size_t machine = 0;
    const Platform* platform = nullptr;
    const Device* device = nullptr;
};

/// Every device that matches the selector and can do the job, in the order of their ids; without a
/// selector, the best one. Fails with Cause::NoDevice, naming the devices that there are.
std::vector<Choice> chooseDevices(std::span<const Survey> surveys, const DeviceNeed& need);
/// The same for surveys that are kept apart, since copying one takes about a millisecond.
std::vector<Choice> chooseDevices(const std::vector<const Survey*>& surveys, const DeviceNeed& need);
/// The same for showing rather than running: no selector means all, and "all" includes simulators.
std::vector<Choice> listDevices(std::span<const Survey> surveys, const DeviceNeed& need);

std::optional<Choice> defaultDevice(std::span<const Survey> surveys, std::optional<Backend> backend = {});

} // namespace ks
